"""A whole generated job: its tables, its query, its sink and its input."""

from __future__ import annotations

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .dice import Dice
from .events import Event, draw_events
from .recipe import OPERATORS, SOURCES, Grower, Recipe
from .relation import Relation, Script
from .tables import DECIMAL, Table

# Flink keeps a view as text that it writes itself, and cannot read these back.
NOT_IN_A_VIEW = re.compile(r"MATCH_RECOGNIZE|SESSION.TABLE|LIMIT|ORDER BY [^)]*$")
FEATURES = (*OPERATORS, *SOURCES, "bare SELECT", "append sink", "upsert sink", "checkpoint step", "crash step")


@dataclass(frozen=True)
class Job:
    seed: int
    recipe: Recipe
    style: str  # How operators are nested: "views", "with" or "inline".
    sink: str  # "SELECT", or the kind of table that is inserted into: "append" or "upsert".
    events: tuple[Event, ...] = ()

    def sql(self) -> str:
        script, result = self._written()
        statements = [table.create() for table in script.tables.values()]
        query = result.query
        if self.style == "views" and not any(map(NOT_IN_A_VIEW.search, script.views.values())):
            statements += [f"CREATE VIEW {name} AS {view};" for name, view in script.views.items()]
        elif script.views:
            query = "WITH " + ",\n".join(f"{name} AS ({view})" for name, view in script.views.items()) + f"\n{query}"
        if sink := self._sink_table(result):
            if sink.key:
                statements.insert(0, "SET 'table.exec.sink.not-null-enforcer' = 'DROP';")
            statements.append(sink.create().replace(", pt AS PROCTIME()", ""))
            query = f"INSERT INTO {sink.name}\n{query}"
        return _renumbered("\n".join([*statements, f"{query};\n"]), self.recipe)

    def events_file(self) -> str:
        lines = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in self.events)
        return _renumbered(lines, self.recipe)

    def features(self) -> set[str]:
        """The operators, sources, sink and faults that the job has."""
        sink = self._sink_table(self._written()[1])
        steps = {f"{step} step" for step in ("checkpoint", "crash") if any(step in event for event in self.events)}
        return {part.operator for part in self.recipe.parts()} | {f"{sink.kind} sink" if sink else "bare SELECT"} | steps

    def tables(self) -> list[Table]:
        return list(self._written()[0].tables.values())

    def smaller_queries(self) -> Iterator[Job]:
        if self.sink != "SELECT":
            yield replace(self, sink="SELECT")
        for recipe in filter(Recipe.fits, self.recipe.smaller()):
            job = replace(self, recipe=recipe)
            read = [None, *(table.name for table in job.tables())]
            yield replace(job, events=tuple(event for event in self.events if event.get("table") in read))

    def _written(self) -> tuple[Script, Relation]:
        script = Script(inline=self.style == "inline")
        return script, self.recipe.write(script)

    def _sink_table(self, result: Relation) -> Table | None:
        # Sums and averages of decimals are wider than their input.
        columns = tuple(replace(c, type="DECIMAL(20, 4)") if c.type == DECIMAL else c for c in result.columns)
        if self.sink == "append" and not result.updating:
            return Table("sink", "append", columns)
        if self.sink == "SELECT":
            return None
        dice = Dice(str(self.seed))
        other_key = tuple(column.name for column in dice.some(result.keys() or result.scalars(), 2))
        return Table("sink", "upsert", columns, other_key if dice.chance(0.25) or not result.key else result.key)


def draw(seed: int) -> Job:
    rng = random.Random(seed)
    depth = rng.choices((1, 2, 3, 4), (1, 4, 12, 3))[0]
    recipe = Grower(rng, busy=depth < 3 or rng.random() < 0.1).grow(depth)
    style = rng.choice(("views", "with", "inline"))
    job = Job(seed, recipe, style, rng.choices(("SELECT", "append", "upsert"), (6, 2, 2))[0])
    return replace(job, events=tuple(draw_events(rng, job.tables())))


def _renumbered(text: str, recipe: Recipe) -> str:
    """Closes the gaps that operators which did not fit have left in the names of tables and views."""
    numbers = sorted({part.number for part in recipe.parts()})
    return re.sub(r"\b([tq])(\d+)\b", lambda name: f"{name[1]}{numbers.index(int(name[2])) + 1}", text)
