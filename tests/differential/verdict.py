"""Runs one job on both engines and says whether they agree."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from answers import Answers
from casefile import Case, Line, difference, parse_lines, run_weir
from generator.job import Job
from realflink import Json, as_text, request_for
from recording import Recording, ask_until_sure


class Outcome(Enum):
    AGREE = "agree"
    UNSUPPORTED = "unsupported"
    WRONG = "wrong"
    UNDEFINED = "undefined"  # Flink hangs, or its own runs leave different tables: there is nothing to agree with.


@dataclass(frozen=True)
class Verdict:
    job: Job
    outcome: Outcome
    flink: list[Line]
    match: str = "changes"
    detail: str = ""


@dataclass(frozen=True)
class Judge:
    weir: str
    answers: Answers
    repeats: int

    def __call__(self, job: Job) -> Verdict:
        case = _case_of(job)
        flink = parse_lines(as_text(self.answers.asker()(quick_request(job))))
        if flink[-1].get("error") == "timeout":
            return Verdict(job, Outcome.UNDEFINED, flink, detail=flink[-1]["message"])
        if _has_two_rowtimes_for_print(job, flink):
            return Verdict(job, Outcome.UNDEFINED, flink, detail="the recorder cannot print two event times")
        actual = self._weir_output(case)
        if actual[-1].get("error") == "unsupported":
            return Verdict(job, Outcome.UNSUPPORTED, flink, detail=actual[-1]["message"])
        # To match one run change for change is to agree. Flink's plan and further runs cost three times as much.
        if not difference(flink, actual, "changes"):
            return Verdict(job, Outcome.AGREE, flink)

        recording = self.record(job)
        if recording.doubt:
            return Verdict(job, Outcome.UNDEFINED, flink, detail=recording.doubt)
        flink = parse_lines(recording.case.expected)
        problem = difference(flink, actual, recording.case.match)
        verdict = Verdict(job, Outcome.AGREE, flink, recording.case.match)
        return replace(verdict, outcome=Outcome.WRONG, detail=problem) if problem else verdict

    def record(self, job: Job) -> Recording:
        return ask_until_sure(self.answers.asker(), _case_of(job), self.repeats)

    def _weir_output(self, case: Case) -> list[Line]:
        try:
            run = run_weir(self.weir, case, [])
        except subprocess.TimeoutExpired:
            return [{"error": "crash", "message": "no answer"}]
        if run.returncode in range(4) and run.stdout:
            return parse_lines(run.stdout)
        return [{"error": "crash", "message": f"status {run.returncode}: {run.stderr.strip()}"}]


def quick_request(job: Job) -> Json:
    """Flink is kept in step by a checkpoint after each event, which costs less with one key group than with 128.

    Key groups show only in the order in which state is restored.
    """
    setting = "" if "crash step" in job.features() else "SET 'pipeline.max-parallelism' = '1';"
    return request_for(setting + job.sql(), job.events_file())


def _has_two_rowtimes_for_print(job: Job, flink: list[Line]) -> bool:
    """The SQL client accepts such a bare SELECT, and so does weir. Only the recorder's stand-in sink refuses it."""
    return "more than one rowtime" in flink[-1].get("message", "") and "INSERT INTO" not in job.sql()


def _case_of(job: Job) -> Case:
    return Case(Path(f"seed-{job.seed}.case"), job.sql(), job.events_file())
