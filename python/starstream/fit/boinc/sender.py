"""The work generator: from a stage's demand to bundles, and from bundles to workunits."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from starstream.fit.boinc.applications import BUNDLE, Application
from starstream.fit.boinc.demand import Demand
from starstream.fit.boinc.ledger import Bundle, Job, Ledger
from starstream.fit.boinc.project import Bounds, Project
from starstream.fit.verdict import Trial

_CORE_FLOPS = 4e9
"""What BOINC's Whetstone benchmark gives a typical core. The server learns each version's true rate."""

_MOST_RUNS = 1000
_FEWEST_BUNDLES = 4
"""A stage is spread over at least so many, however short its runs."""

_PACKING_SECONDS = 5
"""The longest that making bundles keeps results waiting."""


@dataclass(frozen=True)
class Policy:
    """The fields are flags."""

    queue: int = 500
    task_minutes: float = 60
    deadline_hours: float = 72


class _Taken:
    """The trials that are out, or in the bundles being packed."""

    def __init__(self, out: set[Trial]) -> None:
        self._out = out
        self.new: set[Trial] = set()

    def __contains__(self, trial: object) -> bool:
        return trial in self._out or trial in self.new


class Sender:
    def __init__(
        self, project: Project, application: Application[Any], ledger: Ledger, policy: Policy
    ) -> None:
        self._project = project
        self._application = application
        self._ledger = ledger
        self._policy = policy
        self._staged: set[str] = set()
        self._last_size = 1

    def pack(
        self, demand: Demand, workunits: int, runs_out: int
    ) -> tuple[list[Bundle], list[tuple[Job, str]]]:
        """Up to `workunits` new bundles, and the jobs that proved to be failures on the way."""
        bundles: list[Bundle] = []
        failures: list[tuple[Job, str]] = []
        taken = _Taken(self._ledger.trials)
        allowance = demand.window - runs_out
        by_bytes = self._project.max_result_bytes // self._application.report_bytes - 1
        most_runs = max(1, min(math.ceil(demand.breadth / _FEWEST_BUNDLES), _MOST_RUNS, by_bytes))
        end = time.monotonic() + _PACKING_SECONDS
        # Room for a few runs is left to grow, until it holds a whole bundle.
        while len(bundles) < workunits and allowance >= min(self._last_size, most_runs, demand.window):
            bundle = Bundle([], 0)
            while (
                len(bundle.jobs) < min(most_runs, allowance)
                and bundle.core_seconds < 60 * self._policy.task_minutes
            ):
                if len(failures) >= demand.window or (job := demand.next_job(taken)) is None:
                    end = 0
                    break
                taken.new.add(job.trial)
                if isinstance(cost := self._application.core_seconds(job.trial), str):
                    failures.append((job, cost))
                else:
                    bundle.jobs.append(job)
                    bundle.core_seconds += cost
            if bundle.jobs:
                bundles.append(bundle)
                allowance -= len(bundle.jobs)
                self._last_size = len(bundle.jobs)
            if time.monotonic() > end:
                break
        return bundles, failures

    def send(self, names: Sequence[str]) -> None:
        """Creates the workunits of these bundles of the ledger.

        They are entered as sent first. One whose creation then fails is later found lost, and is renamed.
        """
        if not names:
            return
        shared = self._application.shared_files()
        for physical, content in shared.values():
            if physical not in self._staged:
                self._project.stage(physical, content)
                self._staged.add(physical)
        shared_bytes = sum(len(content) for _, content in shared.values())
        alike: defaultdict[Bounds, list[str]] = defaultdict(list)
        with self._ledger.transaction():
            for name in names:
                bundle = self._ledger.bundles[name]
                bundle.sent = time.time()
                self._ledger.store(name)
                alike[self._bounds(bundle, shared_bytes)].append(name)
        physical_names = {logical: physical for logical, (physical, _) in shared.items()}
        for bounds, group in alike.items():
            for name in group:
                lines = (self._application.line(job.trial) + "\n" for job in self._ledger.bundles[name].jobs)
                self._project.stage(name, "".join(lines).encode())
            self._project.create_work(group, BUNDLE, physical_names, self._application.command(), bounds)

    def _bounds(self, bundle: Bundle, shared_bytes: int) -> Bounds:
        """Rounded up, since one call of `create_work` takes one set of them."""
        seconds = 2 ** (math.ceil(4 * math.log2(max(bundle.core_seconds, 1))) / 4)
        state = self._application.state_bytes([job.trial for job in bundle.jobs])
        return Bounds(
            rsc_fpops_est=seconds * _CORE_FLOPS,
            # The client divides this by the GPU's speed, even if the GPU fails and one core goes on.
            rsc_fpops_bound=max(1e19, 1e6 * seconds * _CORE_FLOPS),
            rsc_memory_bound=2e8 + 3 * state + 2 * shared_bytes,
            rsc_disk_bound=2e8 + 3 * state + shared_bytes,
            delay_bound=math.ceil(max(3600 * self._policy.deadline_hours, 10 * seconds)),
        )
