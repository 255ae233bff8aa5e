"""Operators that put rows in order: Top-N, deduplication, LIMIT, ORDER BY, OVER and MATCH_RECOGNIZE."""

from __future__ import annotations

from .dice import Dice, require
from .expressions import add_aggregates, also, condition, maybe_compute, where
from .relation import NUMBERS, Relation, Script, Select, most_of, names
from .tables import TIMESTAMP, Column, seconds
from .windows import ALIGNED, assign_windows

RANK = Column("rn", "BIGINT")


def top_n(dice: Dice, script: Script, source: Relation) -> Relation:
    partition = [] if dice.chance(0.2) else dice.some(source.keys(), 1)
    order = _order(dice, source, partition)
    select = Select()
    select.carry(_with(dice, source, partition))
    key = (*(column.name for column in partition), select.add("place", RANK)) if dice.chance(0.5) else ()
    limit = dice.pick(("<= 2", "<= 2", "<= 3", "< 3", "= 1", "<= 1", "= 2", "BETWEEN 2 AND 3"))
    maybe_compute(dice, select, source)
    limit += also(dice, source, probability=0.05)
    return select.over(_ranked(script.read(source), partition, order, limit), updating=True, key=key)


def deduplication(dice: Dice, script: Script, source: Relation) -> Relation:
    partition = dice.some(source.keys(), 2)
    by_arrival = dice.chance(0.3) or not source.having("rowtime")
    last = dice.chance(0.5)
    order = ("pt" if by_arrival else source.only("rowtime").name) + (" DESC" if last else "")
    require(not source.updating or not by_arrival or dice.chance(0.2))
    select = Select()
    select.carry(_with(dice, source, partition), keep=() if source.updating else ("rowtime",))
    rows = script.read_with_proctime(source) if by_arrival else script.read(source)
    limit = dice.pick(("= 1", "= 1", "<= 1")) + also(dice, source, probability=0.05)
    return select.over(_ranked(rows, partition, order, limit),
                       updating=last or source.updating, key=tuple(column.name for column in partition))


def window_top_n(dice: Dice, script: Script, source: Relation) -> Relation:
    windowed, rows = _windowed(dice, script, source)
    partition = [*windowed.having("start", "end"), *(dice.some(windowed.keys(), 1) if dice.chance(0.3) else [])]
    order = _order(dice, windowed, partition)
    select = Select()
    select.carry(most_of(dice, windowed.columns), keep=("rowtime", "start", "end"))
    if dice.chance(0.5):
        select.add("place", RANK)
    limit = dice.pick(("<= 2", "<= 2", "<= 3", "= 1", "BETWEEN 2 AND 3"))
    return select.over(_ranked(rows, partition, order, limit), updating=False, window=windowed.window)


def window_deduplication(dice: Dice, script: Script, source: Relation) -> Relation:
    windowed = assign_windows(dice, script, source, dice.pick(ALIGNED), own_time=True)
    partition = [*windowed.having("start", "end"), *(dice.some(windowed.keys(), 1) if dice.chance(0.7) else [])]
    order = windowed.event_time().name + dice.pick(("", " DESC"))
    select = Select()
    select.carry(most_of(dice, windowed.columns), keep=("rowtime", "start", "end"))
    return select.over(_ranked(f"({windowed.query})", partition, order, "= 1"), updating=False, window=windowed.window)


def limit(dice: Dice, script: Script, source: Relation) -> Relation:
    order = _order(dice, source, [])
    ordered = dice.chance(0.65)
    select = Select()
    select.carry(most_of(dice, source.columns))
    count = dice.pick(("LIMIT 1", "LIMIT 3", "LIMIT 4", "LIMIT 5", "LIMIT 3 OFFSET 1"))
    rest = f"ORDER BY {order} {count}" if ordered else count
    return select.over(f"FROM {script.read(source)} {rest}", updating=ordered or source.updating)


def order_by_time(dice: Dice, script: Script, source: Relation) -> Relation:
    order = _order(dice, source, [])
    select = Select()
    select.carry(most_of(dice, source.columns), keep=("rowtime",))
    rest = f"ORDER BY {source.event_time()}" + (f", {order}" if dice.chance(0.4) else "")
    return select.over(f"FROM {script.read(source)} {rest}", updating=False)


def over(dice: Dice, script: Script, source: Relation) -> Relation:
    require(not source.updating)
    by_arrival = dice.chance(0.15) or not source.having("rowtime")
    frames = ["ROWS BETWEEN 2 PRECEDING AND CURRENT ROW", "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"]
    frame = dice.pick(frames if by_arrival else [*frames, f"RANGE BETWEEN {seconds(5)} PRECEDING AND CURRENT ROW", ""])
    partition = [] if dice.chance(0.2) else dice.some(source.keys(), 1)
    clause = f"{_partition_by(partition)}ORDER BY {'pt' if by_arrival else source.event_time()} {frame}".strip()
    select = Select()
    select.carry(most_of(dice, source.columns), keep=("rowtime",))
    add_aggregates(dice, select, source, ordered=True, suffix=f" OVER ({clause})")
    previous = dice.pick(source.values())
    if dice.chance(0.5) and not frame:
        select.add(f"LAG({previous}) OVER ({clause})", Column("earlier", previous.type))
    rows = script.read_with_proctime(source) if by_arrival else script.read(source)
    return select.over(f"FROM {rows}{where(dice, source)}", updating=False)


def match_recognize(dice: Dice, script: Script, source: Relation) -> Relation:
    partition = [] if dice.chance(0.3) else dice.some(source.keys(), 1)
    number = dice.pick(source.typed(*NUMBERS))
    pattern = dice.pick(("A B", "A B", "A+ B", "A+? B", "A{2} B", "A C? B", "A C* B", "A{1,2} B", "A B+?"))
    tests = {"A": condition(dice, source, "A"),
             "B": dice.pick((f"B.{number} >= A.{number}", f"B.{number} <> LAST(A.{number})", condition(dice, source, "B"))),
             "C": f"C.{number} < A.{number}"}
    defines = ", ".join(f"{variable} AS {test}" for variable, test in tests.items() if variable in pattern)
    measures = {Column("m_first", number.type): f"FIRST(A.{number})", Column("m_last", number.type): f"LAST(B.{number})",
                Column("m_count", "BIGINT"): f"COUNT(A.{number})", Column("m_sum", number.type): f"SUM(A.{number})"}
    chosen = {column: measures[column] for column in dice.some(measures, 3)}
    require(not set(names(chosen).split(", ")) & {column.name for column in partition})
    if not dice.chance(0.3):
        chosen[Column("m_time", TIMESTAMP, "rowtime")] = "MATCH_ROWTIME()"
    skip = dice.pick(("PAST LAST ROW", "PAST LAST ROW", "TO NEXT ROW", "TO LAST B"))
    within = f" WITHIN {seconds(8)}" if dice.chance(0.3) else ""
    select = Select()
    select.carry([*partition, *chosen], keep=("rowtime",))
    return select.over(
        f"FROM {script.read(source)} MATCH_RECOGNIZE ({_partition_by(partition)}ORDER BY {source.event_time()} "
        f"MEASURES {', '.join(f'{measure} AS {column}' for column, measure in chosen.items())} ONE ROW PER MATCH "
        f"AFTER MATCH SKIP {skip} PATTERN ({pattern}){within} DEFINE {defines})", updating=False)


def _windowed(dice: Dice, script: Script, source: Relation) -> tuple[Relation, str]:
    if source.window:
        return source, script.read(source)
    windowed = assign_windows(dice, script, source, dice.pick(ALIGNED))
    return windowed, f"({windowed.query})"


def _with(dice: Dice, source: Relation, wanted: list[Column]) -> list[Column]:
    kept = most_of(dice, source.columns)
    return [column for column in source.columns if column in kept or column in wanted]


def _order(dice: Dice, source: Relation, partition: list[Column]) -> str:
    columns = dice.some((column for column in source.values() if column not in partition), 2)
    return ", ".join(column.name + dice.pick(("", " DESC", " DESC")) for column in columns)


def _partition_by(columns: list[Column]) -> str:
    return f"PARTITION BY {names(columns)} " if columns else ""


def _ranked(rows: str, partition: list[Column], order: str, limit: str) -> str:
    number = f"ROW_NUMBER() OVER ({_partition_by(partition)}ORDER BY {order})"
    return f"FROM (SELECT *, {number} AS place FROM {rows}) WHERE place {limit}"
