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
FEATURES = (*OPERATORS, *SOURCES, "bare SELECT", "append sink", "upsert sink", "second sink",
            "split DISTINCT", "checkpoint step", "crash step")


@dataclass(frozen=True)
class Job:
    seed: int
    recipe: Recipe
    style: str  # How operators are nested: "views", "with" or "inline".
    sink: str  # "SELECT", or the kind of table that is inserted into: "append" or "upsert".
    events: tuple[Event, ...] = ()
    tapped: int | None = None  # The number of a part whose rows a second INSERT writes too.
    splits_distinct: bool = False

    def sql(self) -> str:
        script, result = self._written()
        statements = [table.create() for table in script.tables.values()]
        common = ""
        if self.style == "views" and not any(map(NOT_IN_A_VIEW.search, script.views.values())):
            statements += [f"CREATE VIEW {name} AS {view};" for name, view in script.views.items()]
        elif script.views:
            common = "WITH " + ",\n".join(f"{name} AS ({view})" for name, view in script.views.items()) + "\n"
        sinks = self._sinks()
        if any(sink.key for sink, _ in sinks):
            statements.insert(0, "SET 'table.exec.sink.not-null-enforcer' = 'DROP';")
        if self.splits_distinct:
            statements.insert(0, "SET 'table.optimizer.distinct-agg.split.enabled' = 'true';")
        statements += [sink.create().replace(", pt AS PROCTIME()", "") for sink, _ in sinks]
        inserts = [f"INSERT INTO {sink.name}\n{common}{query};" for sink, query in sinks]
        queries = inserts or [f"{common}{result.query};"]
        if len(queries) > 1:
            queries = ["EXECUTE STATEMENT SET BEGIN", *queries, "END;"]
        return _renumbered("\n".join([*statements, *queries, ""]), self.recipe)

    def events_file(self) -> str:
        lines = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in self.events)
        return _renumbered(lines, self.recipe)

    def features(self) -> set[str]:
        """The operators, sources, sink and faults that the job has."""
        sinks = {f"{sink.kind} sink" if sink.name == "sink" else "second sink" for sink, _ in self._sinks()}
        steps = {f"{step} step" for step in ("checkpoint", "crash") if any(step in event for event in self.events)}
        settings = {"split DISTINCT"} if self.splits_distinct else set()
        return {part.operator for part in self.recipe.parts()} | (sinks or {"bare SELECT"}) | steps | settings

    def tables(self) -> list[Table]:
        return list(self._written()[0].tables.values())

    def smaller_queries(self) -> Iterator[Job]:
        if self.sink != "SELECT":
            yield replace(self, sink="SELECT")
        if self.tapped is not None:
            yield replace(self, tapped=None)
        if self.splits_distinct:
            yield replace(self, splits_distinct=False)
        for recipe in filter(Recipe.fits, self.recipe.smaller()):
            job = replace(self, recipe=recipe)
            read = [None, *(table.name for table in job.tables())]
            yield replace(job, events=tuple(event for event in self.events if event.get("table") in read))

    def _written(self) -> tuple[Script, Relation]:
        script = Script(inline=self.style == "inline")
        return script, self.recipe.write(script)

    def _sinks(self) -> list[tuple[Table, str]]:
        """Each with the query that writes to it. Empty for a bare SELECT."""
        if self.sink == "SELECT":
            return []
        script, result = self._written()
        sinks = [(self._sink_table("sink", result), result.query)]
        for part in [part for part in self.recipe.parts() if part.number == self.tapped][:1]:
            rows = part.write(script)
            shared = rows.name in script.views and self.style != "inline"
            sinks.append((self._sink_table("side", rows), f"SELECT * FROM {rows.name}" if shared else rows.query))
        return sinks

    def _sink_table(self, name: str, result: Relation) -> Table:
        # Sums and averages of decimals are wider than their input.
        columns = tuple(replace(c, type="DECIMAL(20, 4)") if c.type == DECIMAL else c for c in result.columns)
        if self.sink == "append" and not result.updating:
            return Table(name, "append", columns)
        dice = Dice(str(self.seed))
        other_key = tuple(column.name for column in dice.some(result.keys() or result.scalars(), 2))
        return Table(name, "upsert", columns, other_key if dice.chance(0.25) or not result.key else result.key)


def draw(seed: int) -> Job:
    rng = random.Random(seed)
    depth = rng.choices((1, 2, 3, 4), (1, 4, 12, 3))[0]
    recipe = Grower(rng, busy=depth < 3 or rng.random() < 0.1).grow(depth)
    style = rng.choice(("views", "with", "inline"))
    job = Job(seed, recipe, style, rng.choices(("SELECT", "append", "upsert"), (6, 2, 2))[0])
    events = tuple(draw_events(rng, job.tables()))
    inner = [part.number for part in recipe.parts()[1:] if part.operator != "lookup table"]
    job = replace(job, events=events, tapped=rng.choice(inner) if rng.random() < 0.3 else None)
    return replace(job, splits_distinct="(DISTINCT " in job.sql() and rng.random() < 0.3)


def _renumbered(text: str, recipe: Recipe) -> str:
    """Closes the gaps that operators which did not fit have left in the names of tables and views."""
    numbers = sorted({part.number for part in recipe.parts()})
    return re.sub(r"\b([tq])(\d+)\b", lambda name: f"{name[1]}{numbers.index(int(name[2])) + 1}", text)
