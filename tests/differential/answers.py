"""Flink's answers, kept on disk so that a rerun after a fix starts no JVM."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from realflink import FLINK_VERSION, Flink, Json

# Each job leaves generated classes behind, which slow a JVM down.
JOBS_PER_JVM = 2500
PATIENCE_SECONDS = 15  # A generated query takes about one.


class Answers:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._flink: Flink | None = None
        self._jobs = 0
        folder.mkdir(parents=True, exist_ok=True)

    def asker(self) -> Callable[[Json], Json]:
        """A stand-in for `Flink.run`. Asked the same again, it gives the answer of another run."""
        asked: Counter[str] = Counter()

        def ask(request: Json) -> Json:
            digest = hashlib.sha256(json.dumps([FLINK_VERSION, request]).encode()).hexdigest()[:32]
            asked[digest] += 1
            return self._answer(self._folder / f"{digest}-{asked[digest]}.json", request)

        return ask

    def close(self) -> None:
        if self._flink:
            self._flink.close()
        self._flink = None

    def _answer(self, path: Path, request: Json) -> Json:
        if path.exists():
            kept: Json = json.loads(path.read_text(encoding="utf-8"))
            return kept
        self._jobs += 1
        if self._jobs % JOBS_PER_JVM == 0:
            self.close()
        self._flink = self._flink or Flink(PATIENCE_SECONDS)
        try:
            answer = self._flink.run(request)
        except TimeoutError as error:
            self.close()
            answer = {"error": "timeout", "message": str(error)}
        staged = path.with_suffix(".tmp")
        staged.write_text(json.dumps(answer), encoding="utf-8")
        staged.replace(path)
        return answer
