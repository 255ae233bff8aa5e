"""Joins of every kind, and UNNEST. The left input is `l` and the right `r`."""

from __future__ import annotations

from dataclasses import replace

from .dice import Dice, require
from .expressions import also, condition, maybe_compute, where
from .relation import NUMBERS, Relation, Script, Select, most_of
from .tables import ARRAY, TIMESTAMP, Column, seconds
from .windows import ALIGNED, SESSION, assign_windows

OUTER = ("LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")


def inner_join(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    return _regular(dice, script, left, right, "JOIN")


def outer_join(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    return _regular(dice, script, left, right, dice.pick(OUTER))


def cross_join(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    """The right side is cut down to one row, or to the few values of a key, so that the result stays small."""
    number, key = dice.pick(right.typed(*NUMBERS)), dice.pick(right.keys())
    few = Select()
    if dice.chance(0.3):
        few.add(f"DISTINCT {key}", replace(key, name="other"))
    else:
        few.add(f"{dice.pick(('MAX', 'SUM'))}({number})", Column("other", number.type))
        few.add("COUNT(*)", Column("n", "BIGINT"))
    rows = few.over(f"FROM {script.read(right)}{where(dice, right)}", updating=True)
    select = Select()
    _carry_both(dice, select, left, rows, None)
    rest = extra_condition(dice, left, rows).replace(" AND", " WHERE", 1)
    return select.over(f"FROM {script.read(left)} l CROSS JOIN ({rows.query}) r{rest}", updating=True)


def interval_join(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    kind = dice.pick(("JOIN", "JOIN", "JOIN", *OUTER))
    before, after = dice.pick(((5, 5), (10, 0), (0, 10), (2, 8)))
    time = f"l.{left.event_time()}"
    bounds = f"r.{right.event_time()} BETWEEN {time} - {seconds(before)} AND {time} + {seconds(after)}"
    select = Select()
    # Flink fails on a time attribute that is NULL, so a padded side's is left out.
    _carry_both(dice, select, left, right, {"RIGHT JOIN": "r", "FULL JOIN": ""}.get(kind, "l"))
    on = f"{equality(dice, left, right)} AND {bounds}{extra_condition(dice, left, right)}"
    return select.over(f"FROM {script.read(left)} l {kind} {script.read(right)} r ON {on}{where(dice, left, 'l', 0.05)}",
                       updating=False)


def temporal_join(dice: Dice, script: Script, left: Relation, versioned: Relation) -> Relation:
    require(versioned.key and versioned.updating and versioned.having("rowtime"))
    select = Select()
    _carry_both(dice, select, left, versioned, "l")
    on = _on_key(dice, left, versioned) + extra_condition(dice, left, versioned)
    table = f"{script.name(versioned)} FOR SYSTEM_TIME AS OF l.{left.only('rowtime')} AS r"
    on += where(dice, left, "l", 0.05) or where(dice, versioned, "r", 0.05)
    return select.over(f"FROM {script.read(left)} l {dice.pick(('JOIN', 'LEFT JOIN'))} {table} ON {on}",
                       updating=left.updating)


def lookup_join(dice: Dice, script: Script, left: Relation, table: Relation) -> Relation:
    select = Select()
    _carry_both(dice, select, left, table, "l")
    on = equality(dice, left, table) if dice.chance(0.25) or not table.key else _on_key(dice, left, table)
    kind = dice.pick(("JOIN", "LEFT JOIN"))
    return select.over(f"FROM {script.read_with_proctime(left)} l {kind} {script.name(table)} FOR SYSTEM_TIME AS OF l.pt "
                       f"AS r ON {on}{extra_condition(dice, left, table)}{where(dice, table, 'r', 0.1)}",
                       updating=left.updating)


def window_join(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    window = left.window or right.window or dice.pick(ALIGNED)
    require(window != SESSION)
    sides = [side if side.window == window else assign_windows(dice, script, side, window) for side in (left, right)]
    l_rows, r_rows = (script.read(side) if side in (left, right) else f"({side.query})" for side in sides)
    left, right = sides
    on = " AND ".join(f"l.{left.only(bound)} = r.{right.only(bound)}" for bound in ("start", "end"))
    on += ("" if dice.chance(0.2) else f" AND {equality(dice, left, right)}") + extra_condition(dice, left, right)
    kind = dice.pick(("JOIN", "JOIN", "JOIN", *OUTER, "EXISTS", "NOT EXISTS"))
    select = Select()
    if "EXISTS" in kind:
        select.carry(most_of(dice, left.columns), "l", keep=("rowtime",))
        return select.over(f"FROM {l_rows} l WHERE {kind} (SELECT * FROM {r_rows} r WHERE {on})", updating=False)
    _carry_both(dice, select, left, right, {"RIGHT JOIN": "r", "FULL JOIN": ""}.get(kind, "l"))
    return select.over(f"FROM {l_rows} l {kind} {r_rows} r ON {on}", updating=False)


def unnest(dice: Dice, script: Script, source: Relation) -> Relation:
    select = Select()
    select.carry(most_of(dice, source.scalars()), "l", keep=("rowtime",))
    item = dice.pick(source.typed(ARRAY) or source.typed("STRING", "INT"))
    other = "'b'" if item.type == "STRING" else "2"
    array = f"l.{item}" if item.type == ARRAY else f"ARRAY[l.{item}, {other}]"
    select.add("u.item", Column("item", "INT" if item.type == "INT" else "STRING", "key"))
    form = dice.pick(("CROSS JOIN UNNEST({}) AS u (item)", ", UNNEST({}) AS u (item)",
                      "LEFT JOIN UNNEST({}) AS u (item) ON TRUE", "CROSS JOIN UNNEST({}) WITH ORDINALITY AS u (item, i)"))
    if "ORDINALITY" in form:
        select.add("u.i", Column("i", "INT"))
    return select.over(f"FROM {script.read(source)} l {form.format(array)}{where(dice, source, 'l')}",
                       updating=source.updating)


def equal_columns(dice: Dice, left: Relation, right: Relation) -> list[tuple[Column, Column]]:
    """One or two pairs of columns that can be compared, and will often be equal."""
    pairs = [(a, b) for a in left.keys() for b in right.keys() if _comparable(a, b)]
    pairs += [(a, b) for a, b in pairs if a.type == "STRING" or (b.name,) == right.key]
    pairs = pairs or [(a, b) for a in left.values() for b in right.values() if _comparable(a, b)]
    return list(dict.fromkeys(dice.some(pairs, 2 if dice.chance(0.15) else 1)))


def equality(dice: Dice, left: Relation, right: Relation) -> str:
    return " AND ".join(f"l.{a} = r.{b}" for a, b in equal_columns(dice, left, right))


def extra_condition(dice: Dice, left: Relation, right: Relation) -> str:
    tests = [condition(dice, left, "l"), condition(dice, right, "r")]
    comparison = dice.pick(("<=", ">=", "<>"))
    tests += dice.shuffled(f"l.{a} {comparison} r.{b}" for a in left.typed(*NUMBERS) for b in right.typed(*NUMBERS))[:2]
    test = dice.pick(tests)
    return f" AND {test}" if dice.garnish(0.2) else ""


def _comparable(a: Column, b: Column) -> bool:
    return a.type == b.type or {a.type, b.type} == {"INT", "BIGINT"}


def _on_key(dice: Dice, left: Relation, right: Relation) -> str:
    return " AND ".join(f"l.{dice.pick(c for c in left.keys() if c.type == key.type)} = r.{key}"
                        for key in right.columns if key.name in right.key)


def _regular(dice: Dice, script: Script, left: Relation, right: Relation, kind: str) -> Relation:
    select = Select()
    _carry_both(dice, select, left, right, None)
    on = equality(dice, left, right)
    if dice.garnish(0.02):
        on = on.replace("=", "IS NOT DISTINCT FROM", 1)
    on += extra_condition(dice, left, right)
    rest = where(dice, left, "l", 0.1)
    rest += (also if rest else where)(dice, right, "r", 0.1)
    return select.over(f"FROM {script.read(left)} l {kind} {script.read(right)} r ON {on}{rest}",
                       updating=left.updating or right.updating or kind != "JOIN")


def _carry_both(dice: Dice, select: Select, left: Relation, right: Relation, timed: str | None) -> None:
    """`timed` is the side whose time attribute is passed on, or None if the join turns both into plain timestamps."""
    for alias, side in (("l", left), ("r", right)):
        columns = [c for c in side.columns if timed in (None, alias) or c.type != TIMESTAMP]
        kept = most_of(dice, columns) if alias == "l" else [] if dice.garnish(0.04) else dice.some(columns, 3)
        if alias == timed:
            kept += [column for column in side.having("rowtime") if column not in kept]
        select.carry(kept, alias, keep=("rowtime",) if alias == timed else ())
        maybe_compute(dice, select, side, alias)
