"""Aggregation without windows."""

from __future__ import annotations

from dataclasses import replace

from .dice import Dice, require
from .expressions import add_aggregates, computed, condition, where
from .relation import Relation, Script, Select, names
from .tables import Column


def group_aggregate(dice: Dice, script: Script, source: Relation) -> Relation:
    keys = dice.some(source.keys() + source.having("start"), 2)
    select = Select()
    selected = keys[1:] if dice.garnish(0.04) else keys
    key, groups = select.carry(selected), names(keys)
    expression, column = computed(dice, source)
    # Flink fails at times on a key that it has to recognise in another spelling, as a CASE's condition can be.
    if dice.garnish(0.06) and not expression.startswith("CASE"):
        key, groups = (*key, select.add(expression, replace(column, role="key"))), f"{groups}, {expression}"
    add_aggregates(dice, select, source, ordered=True)
    rest = f"{where(dice, source)} GROUP BY {groups}{_having(dice, source, keys)}"
    return select.over(f"FROM {script.read(source)}{rest}", updating=True, key=key if selected == keys else ())


def global_aggregate(dice: Dice, script: Script, source: Relation) -> Relation:
    select = Select()
    add_aggregates(dice, select, source, ordered=True)
    return select.over(f"FROM {script.read(source)}{where(dice, source)}", updating=True)


def distinct(dice: Dice, script: Script, source: Relation) -> Relation:
    select = Select()
    key = select.carry(dice.some(source.values(), 3))
    result = select.over(f"FROM {script.read(source)}{where(dice, source)}", updating=True, key=key)
    return replace(result, query=result.query.replace("SELECT", "SELECT DISTINCT", 1))


def grouping_sets(dice: Dice, script: Script, source: Relation) -> Relation:
    keys = dice.shuffled(source.keys())[:2]
    require(len(keys) == 2)
    select = Select()
    select.carry(keys)
    add_aggregates(dice, select, source, ordered=False)
    if dice.garnish(0.1):
        select.add(f"GROUPING({keys[1]})", Column("level", "BIGINT"))
    sets = dice.pick(("ROLLUP ({0}, {1})", "CUBE ({0}, {1})", "GROUPING SETS (({0}), ({1}))", "{0}, ROLLUP ({1})"))
    rest = f"{where(dice, source, probability=0.08)} GROUP BY {sets.format(*keys)}{_having(dice, source, keys)}"
    return select.over(f"FROM {script.read(source)}{rest}", updating=True)


def _having(dice: Dice, source: Relation, keys: list[Column]) -> str:
    tests = ["COUNT(*) > 1", "COUNT(*) < 3"]
    tests += [f"{dice.pick(('SUM', 'MAX', 'MIN'))}({number}) > 1" for number in dice.shuffled(source.typed("INT"))[:1]]
    if (groups := replace(source, columns=tuple(keys))).values():
        tests.append(condition(dice, groups))
    test = dice.pick(tests)
    return f" HAVING {test}" if dice.garnish(0.12) else ""
