"""Asks real Flink what a job emits, through the bridge in replay/flink/java. Needs a Java 17 JDK."""

from __future__ import annotations

import json
import re
import select
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FLINK_VERSION = "2.2.0"
ROOT = Path(__file__).resolve().parents[2]
BRIDGE = ROOT / "replay" / "flink" / "java"
TOKEN = re.compile(r"'(?:[^']|'')*'|`[^`]*`|--[^\n]*|/\*(?!\+).*?\*/|;|.", re.DOTALL)
SET_OPENING = re.compile(r"(?i)^\s*(EXECUTE\s+STATEMENT\s+SET\s+BEGIN|BEGIN\s+STATEMENT\s+SET)")
SEPARATOR = re.compile(r"\s*:?\s*")
START_SECONDS = 90

Json = dict[str, Any]


class Flink:
    """One warm JVM. Use it in a `with`, or call `close`."""

    def __init__(self, patience_seconds: int = START_SECONDS) -> None:
        """Flink's planner loops for ever on some queries, so each answer after the first has a time limit."""
        self._patience_seconds = patience_seconds
        self._next_wait_seconds = START_SECONDS
        self._classes = tempfile.TemporaryDirectory()
        jars = compile_java(sorted(BRIDGE.rglob("*.java")), Path(self._classes.name))
        self._jvm = subprocess.Popen(
            ["java", f"@{BRIDGE / 'jvm.options'}", "-cp", f"{self._classes.name}:{BRIDGE}:{jars}", "Bridge"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, request: Json) -> Json:
        """Takes what `request_for` gives. The answer has `output`, and perhaps `late`, `plan`, `error`, `message`."""
        assert self._jvm.stdin and self._jvm.stdout
        print(json.dumps(request), file=self._jvm.stdin, flush=True)
        if not select.select([self._jvm.stdout], [], [], self._next_wait_seconds)[0]:
            self._jvm.kill()
            raise TimeoutError(f"Flink gave no answer in {self._next_wait_seconds} s")
        self._next_wait_seconds = self._patience_seconds
        if not (line := self._jvm.stdout.readline()):
            raise ChildProcessError(f"Flink's JVM stopped with status {self._jvm.wait()}")
        answer: Json = json.loads(line)
        return answer

    def close(self) -> None:
        self._jvm.communicate()
        self._classes.cleanup()

    def __enter__(self) -> Flink:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def compile_java(sources: list[Path], into: Path, more_jars: str = "") -> str:
    """Compiles against Flink, which is installed first if it is missing. Returns Flink's class path."""
    home = subprocess.run([ROOT / "ci" / "install-flink"], stdout=subprocess.PIPE, text=True, check=True).stdout
    jars = f"{Path(home.strip()).resolve()}/lib/*"
    # Flink's own jars name classes and files that they do not ship.
    javac = ["javac", "-Xlint:all,-classfile,-path", "-Werror", "-proc:none", "-d", str(into)]
    subprocess.run([*javac, "-cp", f"{jars}:{more_jars}", *map(str, sources)], check=True)
    return jars


def request_for(job: str, events: str, explain: bool = False) -> Json:
    """For the text of a script and of an events file."""
    lines = [line for line in events.split("\n") if line.strip()]
    return {"statements": statements(job), "events": [message(line) for line in lines], "explain": explain}


def statements(script: str) -> list[str]:
    """Splits a script. All its INSERTs run as one job, so a statement set's brackets are dropped."""
    found = [""]
    for token in TOKEN.findall(script):
        if token == ";":
            found.append("")
        else:
            found[-1] += " " if token.startswith(("--", "/*")) else token
    opened = [SET_OPENING.sub("", statement).strip() for statement in found]
    return [statement for statement in opened if statement and statement.upper() != "END"]


def message(line: str) -> Json:
    """An event with its key and value as the text on the wire, so that numbers keep their spelling."""

    def after_separator(at: int) -> int:
        separator = SEPARATOR.match(line, at)
        assert separator
        return separator.end()

    event: Json = json.loads(line)
    decoder = json.JSONDecoder()
    at = line.index("{")
    while line[at] != "}":
        name, at = decoder.raw_decode(line, line.index('"', at))
        start = after_separator(at)
        value, at = decoder.raw_decode(line, start)
        if name in ("key", "value") and not isinstance(value, (str, type(None))):
            event[name] = line[start:at]
        at = after_separator(at)
    return event


def as_text(answer: Json) -> str:
    """An answer as `weir run --format json` would print it."""
    if "error" in answer:
        error = {"error": answer["error"], "message": answer["message"]}
        return json.dumps(error, ensure_ascii=False, separators=(",", ":"))
    return "\n".join(answer["output"] + ([f'{{"late":{answer["late"]}}}'] if "late" in answer else []))


def merges_streams(plan: str) -> bool:
    """Whether Flink's plan has an operator with several inputs."""
    return bool(re.search(r"^[ :+-]*(?!Lookup)\w*(Join|Union)\(", _execution_part(plan), re.MULTILINE))


def races_with_itself(plan: str) -> bool:
    """Whether one event reaches an operator by two paths, so that only the table that it leaves is defined."""
    execution = _execution_part(plan)
    scans = re.findall(r"TableSourceScan\(table=\[\[\w+, \w+, (\w+)", execution)
    return merges_streams(plan) and ("Reused(" in execution or len(scans) != len(set(scans)))


def _execution_part(plan: str) -> str:
    return plan.split("== Optimized Execution Plan ==")[-1]
