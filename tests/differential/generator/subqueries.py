"""IN, EXISTS and scalar subqueries, and set operations."""

from __future__ import annotations

from dataclasses import replace

from .dice import Dice, require
from .expressions import also, maybe_compute, where
from .joins import equal_columns, equality, extra_condition
from .relation import NUMBERS, Relation, Script, Select, most_of
from .tables import Column


def semi_join(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    return _filtered(dice, script, left, _membership(dice, script, left, right, ""), left.updating or right.updating)


def anti_join(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    return _filtered(dice, script, left, _membership(dice, script, left, right, "NOT "), True)


def scalar_subquery(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    number = dice.pick(right.typed(*NUMBERS))
    function = dice.pick(("MAX", "MIN", "SUM", "AVG", "COUNT"))
    on = equality(dice, left, right)
    subquery = f"(SELECT {function}(r.{number}) FROM {script.read(right)} r{f' WHERE {on}' if dice.chance(0.6) else ''})"
    if dice.chance(0.5):
        test = f"l.{dice.pick(left.typed(*NUMBERS))} {dice.pick(('<=', '>=', '<', '='))} {subquery}"
        return _filtered(dice, script, left, test, True)
    select = Select()
    select.carry(most_of(dice, left.columns), "l")
    select.add(subquery, Column("other", "BIGINT" if function == "COUNT" else number.type))
    return select.over(f"FROM {script.read(left)} l", updating=True)


def union_all(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    result = _combined(dice, script, left, right, "UNION ALL", 5)
    return replace(result, updating=left.updating or right.updating)


def union(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    return _combined(dice, script, left, right, "UNION", 3)


def intersect(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    return _combined(dice, script, left, right, dice.pick(("INTERSECT", "INTERSECT ALL")), dice.pick((1, 1, 2)))


def except_(dice: Dice, script: Script, left: Relation, right: Relation) -> Relation:
    return _combined(dice, script, left, right, dice.pick(("EXCEPT", "EXCEPT ALL")), dice.pick((1, 2, 2)))


def _membership(dice: Dice, script: Script, left: Relation, right: Relation, negation: str) -> str:
    if dice.chance(0.5):
        on = equality(dice, left, right) + extra_condition(dice, left, right)
        return f"{negation}EXISTS (SELECT 1 FROM {script.read(right)} r WHERE {on})"
    mine, theirs = equal_columns(dice, left, right)[0]
    return f"l.{mine} {negation}IN (SELECT r.{theirs} FROM {script.read(right)} r{where(dice, right, 'r', 0.3)})"


def _filtered(dice: Dice, script: Script, source: Relation, test: str, updating: bool) -> Relation:
    select = Select()
    kept = select.carry(most_of(dice, source.columns), "l")
    maybe_compute(dice, select, source, "l")
    test += also(dice, source, "l")
    return select.over(f"FROM {script.read(source)} l WHERE {test}", updating=updating,
                       key=source.key if set(source.key) <= set(kept) else ())


def _combined(dice: Dice, script: Script, left: Relation, right: Relation, operator: str, width: int) -> Relation:
    first, second = Select(), Select()
    unused = dice.shuffled(right.values())
    for column in dict.fromkeys(dice.shuffled(left.keys()) + dice.shuffled(left.values())):
        alike = sorted((other for other in unused if other.type == column.type), key=lambda c: c.role != column.role)
        if alike and len(first.columns) < width:
            first.carry([column])
            second.carry(alike[:1])
            unused.remove(alike[0])
    require(first.columns)
    if operator == "UNION ALL" and left.having("rowtime") and right.having("rowtime"):
        first.carry(left.having("rowtime"), keep=("rowtime",))
        second.carry(right.having("rowtime"))
    top = first.over(f"FROM {script.read(left)}{where(dice, left)}", updating=True)
    bottom = second.over(f"FROM {script.read(right)}{where(dice, right)}", updating=True)
    key = () if "ALL" in operator else tuple(column.name for column in top.columns)
    return replace(top, query=f"{top.query} {operator} {bottom.query}", key=key)
