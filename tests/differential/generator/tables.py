"""The tables that generated jobs read."""

from __future__ import annotations

from dataclasses import dataclass

ARRAY, DECIMAL, TIMESTAMP = "ARRAY<STRING>", "DECIMAL(6, 2)", "TIMESTAMP(3)"


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    role: str = "value"  # Or "key"; for timestamps "time", "rowtime", or a window's "start" or "end".

    def __str__(self) -> str:
        return self.name


COLUMNS = (Column("id", "INT", "key"), Column("k", "STRING", "key"), Column("g", "INT", "key"), Column("v", "INT"),
           Column("d", DECIMAL), Column("tags", ARRAY), Column("ts", TIMESTAMP, "rowtime"))


@dataclass(frozen=True)
class Table:
    name: str
    kind: str  # "append", "upsert", "lookup", or the name of a CDC format.
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    delay_seconds: int | None = None  # None for a table without a watermark.
    text_type: str = "STRING"  # As its text columns are declared.

    def create(self) -> str:
        parts = [f"{column.name} {self.text_type if column.type == 'STRING' else column.type}"
                 for column in self.columns]
        if self.kind != "lookup":
            parts.append("pt AS PROCTIME()")
        if self.delay_seconds is not None:
            parts.append("WATERMARK FOR ts AS ts" + (f" - {seconds(self.delay_seconds)}" if self.delay_seconds else ""))
        if self.key:
            parts.append(f"PRIMARY KEY ({', '.join(self.key)}) NOT ENFORCED")
        options = ", ".join(f"'{name}' = '{value}'" for name, value in self._options().items())
        return f"CREATE TABLE {self.name} ({', '.join(parts)})\nWITH ({options});"

    def _options(self) -> dict[str, str]:
        if self.kind == "lookup":
            return {"connector": "jdbc", "url": "jdbc:postgresql://db/app", "table-name": self.name}
        topic = {"topic": self.name, "properties.bootstrap.servers": "kafka:9092"}
        if self.kind == "upsert":
            return {"connector": "upsert-kafka", **topic, "key.format": "json", "value.format": "json"}
        return {"connector": "kafka", **topic, "format": "json" if self.kind == "append" else f"{self.kind}-json"}


def seconds(count: int) -> str:
    return f"INTERVAL '{count}' SECOND"
