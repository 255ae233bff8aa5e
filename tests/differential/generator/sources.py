"""The leaves of a query. Each declares a table and gives it as a relation."""

from __future__ import annotations

from dataclasses import replace

from .dice import Dice
from .relation import Relation, Script, names
from .tables import COLUMNS, Column, Table

CDC_FORMATS = ("debezium", "debezium", "debezium", "canal", "maxwell", "ogg")
TEXT_TYPES = ("STRING", "STRING", "STRING", "STRING", "VARCHAR(8)", "VARCHAR(20)")


def append_source(dice: Dice, script: Script, name: str) -> Relation:
    return _declare(dice, script, Table(name, "append", _columns(dice), (), dice.pick((0, 0, 2, 5))))


def upsert_source(dice: Dice, script: Script, name: str) -> Relation:
    return _declare(dice, script, Table(name, "upsert", _columns(dice), _key(dice), _maybe_delay(dice)))


def cdc_source(dice: Dice, script: Script, name: str) -> Relation:
    key = _key(dice)
    kind = dice.pick(CDC_FORMATS)
    table = Table(name, kind, _columns(dice), () if dice.chance(0.2) else key, _maybe_delay(dice))
    return _declare(dice, script, table)


def lookup_source(dice: Dice, script: Script, name: str) -> Relation:
    key = _key(dice)
    return _declare(dice, script, Table(name, "lookup", COLUMNS[:4], () if dice.chance(0.2) else key))


def values_source(dice: Dice, _script: Script, name: str) -> Relation:
    rows = dice.some(("(1, 'a', 1)", "(1, 'b', 2)", "(2, 'a', 2)", "(2, 'b', 1)", "(3, 'c', CAST(NULL AS INT))"), 4)
    query = f"SELECT id, CAST(k AS STRING) AS k, g FROM (VALUES {', '.join(rows)}) AS listed (id, k, g)"
    return Relation(query, COLUMNS[:3], name=name)


def _columns(dice: Dice) -> tuple[Column, ...]:
    return tuple(column for column in COLUMNS if column.name not in ("d", "tags") or dice.chance(0.35))


def _key(dice: Dice) -> tuple[str, ...]:
    return dice.pick((("id",), ("id",), ("id",), ("k",), ("k",), ("k", "g")))


def _maybe_delay(dice: Dice) -> int | None:
    return dice.pick((None, 0, 2))


def _declare(dice: Dice, script: Script, table: Table) -> Relation:
    table = replace(table, text_type=dice.pick(TEXT_TYPES))
    script.tables[table.name] = table
    timed = table.delay_seconds is not None
    columns = tuple(replace(c, role="time") if c.role == "rowtime" and not timed else c for c in table.columns)
    updating = table.kind not in ("append", "lookup")
    return Relation(f"SELECT {names(columns)} FROM {table.name}", columns, updating, key=table.key, table=table)
