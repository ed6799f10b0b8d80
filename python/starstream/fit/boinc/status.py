"""`starstream-fit status`: the file in which a search on volunteers tells how it stands."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from starstream._common import read_text, write_text
from starstream.errors import InputError
from starstream.fit.boinc.ledger import Job, Ledger
from starstream.fit.boinc.project import Replicas
from starstream.fit.verdict import Counted, likelihood_of, may_win

STATUS = "status.json"
_FORMAT = "starstream-fit status"
_RATE_MINUTES = 60
_SILENT_SECONDS = 300


class Status:
    """Keeps the ledger's tally, which is stored with each of its transactions."""

    def __init__(self, folder: Path, project: Path, ledger: Ledger, names: Sequence[str]) -> None:
        self.state = "running"
        self.trouble: str | None = None
        self.survey: dict[str, Replicas] = {}
        self._path = folder / STATUS
        self._project = project
        self._ledger = ledger
        self._names = names
        if not ledger.tally:
            ledger.tally.update(valid=0, failed=0, resent=0, best=None, totals=[[time.time(), 0]])

    def count(self, answers: Sequence[tuple[Job, Any]]) -> None:
        tally = self._ledger.tally
        for job, answer in answers:
            tally["failed" if isinstance(answer, str) else "valid"] += 1
            if not isinstance(answer, float | Counted) or not may_win(answer):
                continue
            if tally["best"] is None or likelihood_of(answer) > tally["best"]["likelihood"]:
                values = dict(zip(self._names, job.trial.point, strict=True))
                tally["best"] = {
                    "likelihood": likelihood_of(answer),
                    "draw": job.trial.draw,
                    "parameters": values,
                }
        if time.time() - tally["totals"][-1][0] >= 60:
            tally["totals"] = [
                *tally["totals"][-_RATE_MINUTES:],
                [time.time(), tally["valid"] + tally["failed"]],
            ]

    def count_resent(self, runs: int) -> None:
        self._ledger.tally["resent"] += runs

    def write(self) -> None:
        tally = self._ledger.tally
        runs = {"queued": 0, "out": 0, "back": 0}
        for name, bundle in self._ledger.bundles.items():
            replicas = self.survey.get(name, Replicas(0, 0, 0, 0))
            runs["back" if replicas.back else "out" if replicas.running else "queued"] += len(bundle.jobs)
        since, total_then = tally["totals"][0]
        document = {
            "format": _FORMAT,
            "version": 1,
            "state": self.state,
            "time": time.time(),
            "trouble": self.trouble,
            "project": str(self._project),
            "prefix": self._ledger.prefix,
            "workunits": len(self._ledger.bundles),
            "runs": runs | {key: tally[key] for key in ("valid", "failed", "resent")},
            "runs_per_hour": 3600
            * (tally["valid"] + tally["failed"] - total_then)
            / max(time.time() - since, 1),
            "best": tally["best"],
        }
        write_text(self._path, json.dumps(document, indent=2) + "\n")


def describe(folder: Path) -> str:
    """The status of the search in `folder`, for people."""
    path = folder / STATUS
    if not path.exists():
        raise InputError(f"{folder} has no {STATUS}: it is not the folder of a search with --boinc")
    try:
        return _table(json.loads(read_text(path, 1 << 20)))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path} is not a search's status") from None


def _table(status: dict[str, Any]) -> str:
    age = time.time() - status["time"]
    state = status["state"]
    if state == "running" and age > _SILENT_SECONDS:
        state = "silent, and may have been killed"
    remarks = {
        "queued": "wait for a host",
        "out": "are with hosts",
        "back": "wait for a second host to agree",
        "valid": "are validated and stored",
        "failed": "are failed evaluations",
        "resent": "were sent again, after a workunit failed or was lost",
    }
    lines = [
        f"The search is {state} ({max(age, 0):.0f} s ago).",
        f"Its workunits are {status['prefix']}-* in {status['project']}.",
        *([f"It is waiting for the server: {status['trouble']}"] if status["trouble"] else []),
        *(f"  {key:6} {status['runs'][key]:10} runs {remark}" for key, remark in remarks.items()),
        f"  rate   {status['runs_per_hour']:10.0f} runs an hour",
    ]
    if best := status["best"]:
        lines.append(f"The best likelihood so far is {best['likelihood']:.15f}, at")
        width = max(map(len, best["parameters"]))
        lines += [f"  {name:{width}} {value:12.6g}" for name, value in best["parameters"].items()]
    return "\n".join(lines)
