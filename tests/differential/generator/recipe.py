"""A query as a tree of operators, each with a seed for its own choices: drawn, written out and made smaller."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from . import aggregates, expressions, joins, ranking, sources, subqueries, windows
from .dice import Dice, Unfit, require
from .relation import Relation, Script


@dataclass(frozen=True)
class Operator:
    write: Callable[..., Relation]
    weight: float  # Higher for those that fit few inputs, which evens out how often each appears.
    inputs: int = 1


SOURCES = {
    "append source": sources.append_source,
    "upsert source": sources.upsert_source,
    "CDC source": sources.cdc_source,
    "lookup table": sources.lookup_source,
    "VALUES": sources.values_source,
}
CALC = "filter and projection"
OPERATORS = {
    CALC: Operator(expressions.calc, 4),
    "group aggregate": Operator(aggregates.group_aggregate, 3),
    "global aggregate": Operator(aggregates.global_aggregate, 0.5),
    "DISTINCT": Operator(aggregates.distinct, 0.7),
    "grouping sets": Operator(aggregates.grouping_sets, 0.8),
    "window function": Operator(windows.window_function, 1.5),
    "window aggregate": Operator(windows.window_aggregate, 6),
    "legacy window": Operator(windows.legacy_window_aggregate, 2.5),
    "Top-N": Operator(ranking.top_n, 2.5),
    "deduplication": Operator(ranking.deduplication, 3.5),
    "window Top-N": Operator(ranking.window_top_n, 3),
    "window deduplication": Operator(ranking.window_deduplication, 2),
    "LIMIT": Operator(ranking.limit, 1),
    "ORDER BY time": Operator(ranking.order_by_time, 1.5),
    "OVER": Operator(ranking.over, 3),
    "MATCH_RECOGNIZE": Operator(ranking.match_recognize, 3),
    "inner join": Operator(joins.inner_join, 2, 2),
    "outer join": Operator(joins.outer_join, 2.2, 2),
    "cross join": Operator(joins.cross_join, 0.5, 2),
    "interval join": Operator(joins.interval_join, 4, 2),
    "temporal join": Operator(joins.temporal_join, 3, 2),
    "lookup join": Operator(joins.lookup_join, 1.5, 2),
    "window join": Operator(joins.window_join, 3, 2),
    "UNNEST": Operator(joins.unnest, 1),
    "semi join": Operator(subqueries.semi_join, 0.8, 2),
    "anti join": Operator(subqueries.anti_join, 0.8, 2),
    "scalar subquery": Operator(subqueries.scalar_subquery, 0.7, 2),
    "UNION ALL": Operator(subqueries.union_all, 1.3, 2),
    "UNION": Operator(subqueries.union, 0.4, 2),
    "INTERSECT": Operator(subqueries.intersect, 0.5, 2),
    "EXCEPT": Operator(subqueries.except_, 0.5, 2),
}


@dataclass(frozen=True)
class Recipe:
    operator: str
    number: int  # Names the table or view.
    seed: int
    inputs: tuple[Recipe, ...] = ()
    plain: bool = False
    busy: bool = False

    def write(self, script: Script) -> Relation:
        """Raises Unfit if an operator cannot be written over its inputs."""
        dice = Dice(str(self.seed), self.plain, self.busy)
        if self.operator in SOURCES:
            return SOURCES[self.operator](dice, script, f"t{self.number}")
        inputs = [recipe.write(script) for recipe in self.inputs]
        result = OPERATORS[self.operator].write(dice, script, *inputs)
        require(result.values())  # No operator could be written over timestamps alone.
        return replace(result, name=f"q{self.number}")

    def fits(self) -> bool:
        try:
            self.write(Script(inline=True))
        except Unfit:
            return False
        return True

    def parts(self) -> list[Recipe]:
        return [self, *(part for recipe in self.inputs for part in recipe.parts())]

    def depth(self) -> int:
        """The longest chain of operators, not counting sources, filters and projections."""
        counts = self.operator in OPERATORS and self.operator != CALC
        return counts + max((recipe.depth() for recipe in self.inputs), default=0)

    def smaller(self) -> Iterator[Recipe]:
        """Recipes with an operator less, then those with an operator's options left out. Not all of them fit."""
        yield from (recipe for recipe in self.inputs if recipe.operator not in ("lookup table", "VALUES"))
        for i, recipe in enumerate(self.inputs):
            for other in recipe.smaller():
                yield replace(self, inputs=(*self.inputs[:i], other, *self.inputs[i + 1:]))
        if self.inputs and not self.plain:
            yield replace(self, plain=True)


class Grower:
    """Grows a recipe from a source upwards, trying operators until one fits."""

    def __init__(self, rng: random.Random, busy: bool) -> None:
        self._rng = rng
        self._busy = busy
        self._numbers = itertools.count(1)

    def grow(self, depth: int) -> Recipe:
        source = self._rng.choices(("append source", "upsert source", "CDC source"), (7, 1.5, 1.5))[0]
        recipe = self._new(source)
        while recipe.depth() < depth:
            name = self._rng.choices(list(OPERATORS), [operator.weight for operator in OPERATORS.values()])[0]
            tries = (self._over(name, recipe) for _ in range(1 if OPERATORS[name].inputs == 1 else 8))
            recipe = next((grown for grown in tries if grown.fits()), recipe)
        return recipe

    def _over(self, name: str, first: Recipe) -> Recipe:
        if OPERATORS[name].inputs == 1:
            return self._new(name, first)
        if name == "lookup join":
            return self._new(name, first, self._new("lookup table"))
        if (luck := self._rng.random()) < (0.2 if self._busy else 0.04):  # One table or view on both sides.
            second = self._rng.choice([part for part in first.parts() if part.operator != "lookup table"])
        elif luck > 0.97:
            second = self._new("VALUES")
        else:
            second = self.grow(min(first.depth(), self._rng.choice((0, 0, 1))))
        swapped = name != "temporal join" and self._rng.random() < 0.3
        return self._new(name, *((second, first) if swapped else (first, second)))

    def _new(self, operator: str, *inputs: Recipe) -> Recipe:
        return Recipe(operator, next(self._numbers), self._rng.getrandbits(48), inputs, busy=self._busy)
