"""Recordings and dumps as input, without a broker."""

from __future__ import annotations

import base64
import gzip
import json

from harness import Json, WeirTest, kafka

COLUMNS = "id INT, p INT METADATA FROM 'partition' VIRTUAL, o BIGINT METADATA FROM 'offset' VIRTUAL"
DUMPS = {
    "kcat": '{"topic":"t","partition":1,"offset":5,"tstype":"create","ts":1,"broker":1,"new":0,"headers":["k","v"],'
    '"key":null,"payload":"{\\"id\\":7}"}\n% Reached end of topic t [1] at offset 6\n',
    "rpk": json.dumps({"topic": "t", "value": '{"id":7}', "timestamp": 1, "partition": 1, "offset": 5}, indent=2),
    "console": 'CreateTime:1\tPartition:1\tOffset:5\tNO_HEADERS\tnull\t{"id":7}\r\nProcessed a total of 1 messages\r\n',
}


class Recordings(WeirTest):
    def test_dumps_keep_partitions_and_offsets(self) -> None:
        self.write("job.sql", kafka("t", COLUMNS) + "SELECT * FROM t;")
        for tool, dump in DUMPS.items():
            with self.subTest(tool):
                rows = self.rows("job.sql", "--input", "t=" + self.write("dump.txt", dump))
                self.assertEqual(rows, [{"id": 7, "p": 1, "o": 5}])
        self.assertEqual(self.rows("job.sql", "--input", "t=" + self.write("dump.txt", 'k\t{"id":7}\n'))[0]["id"], 7)

    def test_a_cut_or_corrupt_recording_is_an_error_with_its_place(self) -> None:
        self.copy_revenue()
        self.weir("gen", "revenue.sql", "--rows", 500, "--output", "whole.jsonl.zst")
        text = self.read("orders.jsonl")
        declared = '{"table":"orders","partitions":1,"topics":{"shop.orders":1},"messages":8}\n'
        damaged: dict[str, str | bytes] = {
            "cut.jsonl.zst": (self.folder / "whole.jsonl.zst").read_bytes()[:-40],
            "cut.jsonl.gz": gzip.compress(text.encode())[:-20],
            "mid-line.jsonl": text[:-20],
            "at-a-line.jsonl": declared + text,
        }
        for name, content in damaged.items():
            with self.subTest(name):
                error = self.lines("run", "revenue.sql", "--events", self.write(name, content), status=2)[-1]
                self.assertEqual(error["file"], name)

    def test_a_long_recording_with_many_keys_is_joined_and_counted_across_a_crash(self) -> None:
        """Long enough for a second thread to decode it, and for state to be fetched ahead of its rows."""
        keys = 9000
        self.write(
            "job.sql",
            kafka("pairs", "note STRING, k INT", "'format' = 'canal-json'")
            + kafka("singles", "k INT", "'format' = 'json', 'json.ignore-parse-errors' = 'true'")
            + "SELECT k, n FROM (SELECT k, COUNT(*) AS n FROM pairs GROUP BY k) JOIN singles USING (k);",
        )
        events: list[Json] = []
        for k in range(keys):
            events.append({"table": "pairs", "value": {"type": "INSERT", "data": [{"k": k}] * (1 + k % 2)}})
            events.append({"table": "singles", "value": {"k": k}})
        events.insert(14_000, {"table": "singles", "value": "{"})
        events[10_000:10_000] = [{"checkpoint": True}, {"crash": True}]
        rows = self.rows("job.sql", "--events", self.write("in.jsonl", events))
        self.assertEqual(rows, [{"k": k, "n": 1 + k % 2} for k in range(keys)])

    def test_recorded_timestamps_can_drive_the_clock(self) -> None:
        self.write(
            "job.sql", "SET 'table.exec.state.ttl' = '1 min';" + kafka("t", "k INT") + "SELECT COUNT(*) AS n FROM t;"
        )
        self.write("in.jsonl", [{"table": "t", "timestamp": ms, "value": {"k": 1}} for ms in (10**12, 10**12 + 90_000)])
        self.assertEqual(self.rows("job.sql", "--events", "in.jsonl")[-1], {"n": 2})
        self.assertEqual(self.rows("job.sql", "--events", "in.jsonl", "--clock", "recorded")[-1], {"n": 1})

    def test_confluent_avro_is_read_by_the_writers_schema(self) -> None:
        options = "'format' = 'avro-confluent', 'avro-confluent.url' = 'http://registry'"
        self.write("job.sql", kafka("t", "id BIGINT, name STRING", options) + "SELECT * FROM t;")
        fields = [{"name": "name", "type": "string"}, {"name": "old", "type": "boolean"}, {"name": "id", "type": "int"}]
        self.write("9.avsc", json.dumps({"type": "record", "name": "record", "fields": fields}))
        message = base64.b64encode(b"\0\0\0\0\x09" + b"\x04hi" + b"\x01" + b"\x05").decode()
        self.write("in.jsonl", [{"table": "t", "value_base64": message}])
        self.assertEqual(
            self.rows("job.sql", "--events", "in.jsonl", "--schema", "9=9.avsc"), [{"id": -3, "name": "hi"}]
        )
