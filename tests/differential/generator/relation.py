"""What the generator knows of a query: enough to write a valid operator over it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from .dice import Dice, Unfit, require
from .tables import ARRAY, DECIMAL, TIMESTAMP, Column, Table

NUMBERS = ("INT", "BIGINT", DECIMAL)


@dataclass(frozen=True)
class Window:
    """A window function without its table and time column."""

    function: str
    arguments: str


@dataclass(frozen=True)
class Relation:
    query: str
    columns: tuple[Column, ...]
    updating: bool = False
    window: Window | None = None  # Set while the columns "start" and "end" still stand for this window.
    key: tuple[str, ...] = ()  # Columns that are unique, where the generator knows of any.
    table: Table | None = None  # Set if the relation is just this table.
    name: str = ""

    def having(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def only(self, role: str) -> Column:
        require(self.having(role))
        return self.having(role)[0]

    def typed(self, *types: str) -> list[Column]:
        return [column for column in self.columns if column.type in types]

    def scalars(self) -> list[Column]:
        return [column for column in self.columns if column.type != ARRAY]

    def values(self) -> list[Column]:
        return self.typed("STRING", *NUMBERS)

    def keys(self) -> list[Column]:
        """Columns with few different values, so that groups fill and joins match."""
        return self.having("key") or self.values()

    def event_time(self) -> Column:
        """The time attribute, for an operator that also needs its input to be insert-only."""
        require(not self.updating)
        return self.only("rowtime")


@dataclass
class Script:
    """Collects what must be declared before the query."""

    inline: bool
    tables: dict[str, Table] = field(default_factory=dict)
    views: dict[str, str] = field(default_factory=dict)

    def name(self, relation: Relation) -> str:
        if relation.table:
            return relation.table.name
        self.views[relation.name] = relation.query
        return relation.name

    def read(self, relation: Relation) -> str:
        """The relation as it stands after FROM."""
        return f"({relation.query})" if self.inline and not relation.table else self.name(relation)

    def read_with_proctime(self, relation: Relation) -> str:
        if relation.table:
            return relation.table.name
        return f"(SELECT *, PROCTIME() AS pt FROM {self.read(relation)})"


class Select:
    """A select list, which keeps its names apart."""

    def __init__(self) -> None:
        self.columns: list[Column] = []
        self._items: list[str] = []

    def add(self, expression: str, column: Column) -> str:
        taken = [other.name for other in self.columns]
        name = next(n for n in (column.name, *(f"{column.name}_{i}" for i in range(2, 99))) if n not in taken)
        self.columns.append(replace(column, name=name))
        self._items.append(expression if expression.split(".")[-1] == name else f"{expression} AS {name}")
        return name

    def carry(self, columns: Iterable[Column], alias: str = "", *, keep: tuple[str, ...] = ()) -> tuple[str, ...]:
        """Passes columns on. Of the roles to do with time, only those in `keep` outlive the operator."""
        return tuple(
            self.add(f"{alias}.{c.name}" if alias else c.name,
                     replace(c, role="time") if c.type == TIMESTAMP and c.role not in keep else c)
            for c in columns)

    def over(self, rest: str, *, updating: bool, window: Window | None = None, key: tuple[str, ...] = ()) -> Relation:
        if not self.columns:
            raise Unfit
        return Relation(f"SELECT {', '.join(self._items)} {rest}", tuple(self.columns), updating, window, key)


def most_of(dice: Dice, columns: Iterable[Column]) -> list[Column]:
    """The columns that an operator passes on: at most six, those to do with time first among them."""
    listed = list(columns)
    timed = [column for column in listed if column.role in ("rowtime", "start", "end")]
    others = dice.shuffled(column for column in listed if column not in timed)
    most = 2 if dice.garnish(0.06) else 3 if dice.chance(0.3) else 6
    kept = timed + others[: most - min(len(timed), 1)]
    return [column for column in listed if column in kept]


def names(columns: Iterable[Column]) -> str:
    return ", ".join(column.name for column in columns)
