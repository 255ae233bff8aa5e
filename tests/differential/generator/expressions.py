"""Conditions, computed columns and aggregate calls, and the operator that only filters and projects."""

from __future__ import annotations

from dataclasses import replace

from .dice import Dice
from .relation import NUMBERS, Relation, Script, Select, most_of
from .tables import DECIMAL, TIMESTAMP, Column


def condition(dice: Dice, relation: Relation, alias: str = "") -> str:
    """True of most rows, so that deep queries still emit some."""
    first, second = (_test(dice, relation, f"{alias}." if alias else "") for _ in range(2))
    return f"({first} {dice.pick(('AND', 'OR', 'OR'))} {second})" if dice.chance(0.2) else first


def where(dice: Dice, relation: Relation, alias: str = "", probability: float = 0.15) -> str:
    text = condition(dice, relation, alias)
    return f" WHERE {text}" if dice.garnish(probability) else ""


def also(dice: Dice, relation: Relation, alias: str = "", probability: float = 0.15) -> str:
    """As `where`, to follow another condition."""
    return where(dice, relation, alias, probability).replace("WHERE", "AND", 1)


def _test(dice: Dice, relation: Relation, prefix: str) -> str:
    column = dice.pick(relation.values())
    other = dice.pick(relation.typed(column.type))
    usual = ["> 0", "> 1", "< 7", "<> 2", "<> 3", "BETWEEN 1 AND 6", "IN (1, 2, 5)", "IS NOT NULL", "= 1"]
    rare = ["{0} NOT IN (3, 4)", "{0} + 1 > 2", "COALESCE({0}, 0) < 6", "{0} IS DISTINCT FROM 2", "NOT ({0} = 3)",
            "({0} IS NULL OR {0} > 1)", "({0} > 2) IS NOT TRUE", "{0} NOT BETWEEN 3 AND 4", "{0} <= {1}"]
    if column.type == "STRING":
        usual = ["<> 'c'", "<> 'b'", "IN ('a', 'b')", "< 'c'", "IS NOT NULL", "= 'a'"]
        rare = ["{0} LIKE 'a%'", "{0} NOT LIKE 'c%'", "UPPER({0}) <> 'C'", "{0} NOT IN ('c', 'd')",
                "({0} IS NULL OR {0} = 'a')", "COALESCE({0}, 'a') = 'a'", "{0} >= {1}"]
    form = dice.pick(rare) if dice.chance(0.25) else "{0} " + dice.pick(usual)
    return form.format(prefix + column.name, prefix + other.name)


def computed(dice: Dice, relation: Relation, alias: str = "") -> tuple[str, Column]:
    column = dice.pick(relation.values())
    test = condition(dice, relation, alias)
    if column.type == "STRING":
        forms = [("UPPER({})", "STRING"), ("COALESCE({}, 'a')", "STRING"), ("CHAR_LENGTH({})", "INT")]
    elif column.type == DECIMAL:
        forms = [("{} + 1", DECIMAL), ("CAST({} AS INT)", "INT")]
    else:
        forms = [("{} + 1", column.type), ("MOD({}, 2)", "INT"), ("COALESCE({}, 0)", column.type),
                 ("CAST({} AS BIGINT)", "BIGINT"), ("CAST({} AS STRING)", "STRING")]
    form, type_name = dice.pick([*forms, (f"CASE WHEN {test} THEN {{}} END", column.type)])
    return form.format(f"{alias}.{column}" if alias else column.name), Column("x", type_name)


def maybe_compute(dice: Dice, select: Select, relation: Relation, alias: str = "") -> None:
    expression, column = computed(dice, relation, alias)
    if dice.garnish(0.08):
        select.add(expression, column)


def add_aggregates(dice: Dice, select: Select, relation: Relation, *, ordered: bool, suffix: str = "") -> None:
    """`ordered` allows the functions that show the order of their input. `suffix` is an OVER clause."""
    calls = [("COUNT(*)", Column("n", "BIGINT"))] * 3
    value, extreme = dice.pick(relation.values()), dice.pick(relation.scalars())
    calls += [(f"COUNT({value})", Column("n", "BIGINT")), (f"COUNT(DISTINCT {value})", Column("n", "BIGINT"))]
    role = "time" if extreme.type == TIMESTAMP else "value"
    calls += [(f"MIN({extreme})", Column("lo", extreme.type, role)), (f"MAX({extreme})", Column("hi", extreme.type, role))]
    for number in dice.shuffled(relation.typed(*NUMBERS))[:1]:
        calls += [(f"SUM({number})", Column("total", number.type))] * 3
        calls += [(f"AVG({number})", Column("mean", number.type)), (f"MAX({number})", Column("hi", number.type))]
    if ordered:
        calls.append((f"{dice.pick(('FIRST_VALUE', 'LAST_VALUE'))}({value})", Column("seen", value.type)))
        for text in dice.shuffled(relation.typed("STRING"))[: 1 if dice.chance(0.5) else 0]:
            calls.append((f"LISTAGG({text})", Column("joined", "STRING")))
    for call, column in dict.fromkeys(dice.some(calls, 3)):
        test = condition(dice, relation)
        select.add(call + (suffix or (f" FILTER (WHERE {test})" if dice.chance(0.08) else "")), column)


def calc(dice: Dice, script: Script, source: Relation) -> Relation:
    select = Select()
    kept = select.carry(most_of(dice, source.columns), keep=("rowtime", "start", "end"))
    expression, column = computed(dice, source)
    if dice.chance(0.5):
        select.add(expression, column)
    result = select.over(f"FROM {script.read(source)}{where(dice, source, probability=0.7)}",
                         updating=source.updating, window=source.window)
    return replace(result, key=source.key) if set(source.key) <= set(kept) else result
