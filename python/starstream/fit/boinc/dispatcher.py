"""The loop that keeps a project's queue full and takes in what comes back.

A result is stored by the search, then struck from the ledger, and only then deleted. The search ignores a
trial that it has, so a kill at any moment neither loses a result nor counts one twice.
"""

import contextlib
import itertools
import logging
import os
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any, Generic

from starstream.batch import Cancelled
from starstream.errors import OutputError
from starstream.fit.boinc.applications import Answer, Application
from starstream.fit.boinc.demand import Demand
from starstream.fit.boinc.ledger import Bundle, Job, Ledger
from starstream.fit.boinc.project import Project, Replicas, ServerError
from starstream.fit.boinc.reports import FaultyReport, read_report
from starstream.fit.boinc.sender import Policy, Sender
from starstream.fit.boinc.status import Status

_MOST_SETBACKS = 3
"""After so many, runs are done on this machine, which tells a bad model from bad hosts."""

_RESULTS_AT_ONCE = 200
_PAUSE_SECONDS = 0.25
_SURVEY_SECONDS = 1.0
_DATABASE_REST = 10
"""Surveys are at least so many times their own duration apart."""
_LEAST_PATIENCE_SECONDS = 30.0

_log = logging.getLogger("starstream")

Deliver = Callable[[Sequence[tuple[Job, Any]]], None]
"""Stores answers for good. It may be given one that it already has, or that an earlier stage asked for."""


class Dispatcher(Generic[Answer]):
    def __init__(
        self,
        project: Project,
        application: Application[Answer],
        ledger: Ledger,
        policy: Policy,
        status: Status,
    ) -> None:
        self._project = project
        self._application = application
        self._ledger = ledger
        self._policy = policy
        self._status = status
        self._sender = Sender(project, application, ledger, policy)
        self._inbox = project.results / ledger.prefix
        self._turnarounds: deque[float] = deque(maxlen=101)
        self._has_sent = False
        self._stop = Event()
        self._pool = ThreadPoolExecutor(1)
        self._here: dict[str, Future[list[Answer | str]]] = {}

    def meet(self, demand: Demand, deliver: Deliver, stop: Event) -> None:
        """Returns once the demand is met, whatever is still out."""
        next_survey = 0.0
        while True:
            busy = self._collect(demand, deliver)
            if demand.met and not busy:
                break
            if stop.is_set():
                raise Cancelled
            if not demand.met and (began := time.monotonic()) >= next_survey:
                with self._outlasting_the_server():
                    survey = self._project.survey(self._ledger.prefix)
                    next_survey = began + max(_SURVEY_SECONDS, _DATABASE_REST * (time.monotonic() - began))
                    self._reconcile(demand, survey)
                    self._fill_queue(demand, deliver, survey)
                next_survey = max(next_survey, began + _SURVEY_SECONDS)
                self._status.write()
            elif not busy:
                time.sleep(_PAUSE_SECONDS)
        with self._outlasting_the_server():
            self._reconcile(demand, self._project.survey(self._ledger.prefix))

    def close(self) -> None:
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)

    @contextlib.contextmanager
    def _outlasting_the_server(self) -> Iterator[None]:
        try:
            yield
            self._status.trouble = None
        except ServerError as error:
            self._status.trouble = str(error)
            _log.warning("waiting for the server, since %s", error)

    def _collect(self, demand: Demand, deliver: Deliver) -> bool:
        """Takes in some results, and returns whether there were any."""
        with os.scandir(self._inbox) as entries:  # the assimilator writes under a name with a leading dot
            names = (entry.name for entry in entries if not entry.name.startswith("."))
            paths = [self._inbox / name for name in itertools.islice(names, _RESULTS_AT_ONCE)]
        answered = {
            name: self._here.pop(name).result() for name, run in list(self._here.items()) if run.done()
        }
        failed: set[str] = set()
        for path in paths:
            if (bundle := self._ledger.bundles.get(path.stem)) is None:
                continue  # a duplicate, or one that was withdrawn
            try:
                answered[path.stem] = self._answers(path, bundle)
                self._turnarounds.append(path.stat().st_mtime - bundle.sent)
            except FaultyReport as fault:
                _log.warning("a workunit gave no usable result, since %s; its runs are sent again", fault)
                failed.add(path.stem)
        if not paths and not answered:
            return False
        pairs = [
            pair
            for name, found in answered.items()
            for pair in zip(self._ledger.bundles[name].jobs, found, strict=True)
        ]
        deliver(pairs)
        with self._ledger.transaction():
            self._status.count(pairs)
            for name in answered:
                self._ledger.remove(name)
            for name in failed - answered.keys():
                self._retry(name, demand, setback=True)
        for path in paths:
            path.unlink()
        return True

    def _answers(self, path: Path, bundle: Bundle) -> list[Answer | str]:
        if path.suffix:
            raise FaultyReport("its hosts failed or did not agree")
        application, runs = self._application, len(bundle.jobs)
        limit = min(self._project.max_result_bytes, (runs + 1) * application.report_bytes)
        records = read_report(path, application.kind, runs, limit)
        return [
            application.answer(job.trial, record) for job, record in zip(bundle.jobs, records, strict=True)
        ]

    def _retry(self, name: str, demand: Demand, *, setback: bool) -> None:
        """After a setback in halves, so that one bad run does not hold up the others."""
        old = self._ledger.remove(name)
        jobs = list(filter(demand.wants, old.jobs))
        self._status.count_resent(len(jobs))
        for part in filter(None, (jobs[::2], jobs[1::2]) if setback else (jobs,)):
            self._ledger.add(
                Bundle(part, old.core_seconds * len(part) / len(old.jobs), old.setbacks + setback)
            )

    def _reconcile(self, demand: Demand, survey: dict[str, Replicas]) -> None:
        """Renews what the server has lost, and withdraws what is unwanted unless a host has begun it."""
        bundles = self._ledger.bundles
        with self._ledger.transaction():
            for name, bundle in list(bundles.items()):
                if name in survey:
                    if not survey[name].begun and not any(map(demand.wants, bundle.jobs)):
                        self._ledger.remove(name)
                elif not bundle.sent:
                    if name not in self._here and not any(map(demand.wants, bundle.jobs)):
                        self._ledger.remove(name)
                # A result is in the inbox before its workunit leaves the survey.
                elif not (self._inbox / name).exists() and not (self._inbox / f"{name}.error").exists():
                    self._retry(name, demand, setback=False)
                    self._project.unstage(name)
        self._project.cancel(survey.keys() - bundles.keys())
        self._status.survey = survey

    def _fill_queue(self, demand: Demand, deliver: Deliver, survey: dict[str, Replicas]) -> None:
        bundles = self._ledger.bundles
        overdue = self._overdue(demand, survey)
        runs_out = sum(
            sum(map(demand.wants, bundle.jobs))
            for name, bundle in bundles.items()
            if not bundle.hastened and name not in overdue
        )
        room = self._policy.queue - sum(each.queued for name, each in survey.items() if name in bundles)
        new, failures = self._sender.pack(demand, room, runs_out)
        if failures:
            deliver(failures)
        with self._ledger.transaction():
            self._status.count(failures)
            for bundle in new:
                self._ledger.add(bundle)
        self._dispatch(
            [name for name, bundle in bundles.items() if not bundle.sent and name not in self._here]
        )
        if len(new) < room:  # hosts would otherwise go idle
            self._project.add_replica(overdue)
            for name in overdue:
                bundles[name].hastened = time.time()

    def _overdue(self, demand: Demand, survey: dict[str, Replicas]) -> set[str]:
        """The wanted workunits that a host has held for much longer than is usual."""
        usual = statistics.median(self._turnarounds or [0])
        now = time.time()
        return {
            name
            for name, bundle in self._ledger.bundles.items()
            if name in survey
            and survey[name].running
            and not survey[name].unsent
            and now - max(bundle.sent, bundle.hastened)
            > max(3 * usual, 2 * bundle.core_seconds, _LEAST_PATIENCE_SECONDS)
            and any(map(demand.wants, bundle.jobs))
        }

    def _dispatch(self, names: Sequence[str]) -> None:
        for name in names:
            if (bundle := self._ledger.bundles[name]).setbacks >= _MOST_SETBACKS:
                _log.warning(
                    "some runs have failed in %d workunits, and are done on this machine", _MOST_SETBACKS
                )
                trials = [job.trial for job in bundle.jobs]
                self._here[name] = self._pool.submit(self._application.run_here, trials, self._stop)
        remote = [name for name in names if name not in self._here]
        try:
            self._sender.send(remote)
        except ServerError as error:
            self._project.survey(self._ledger.prefix)
            if not self._has_sent:  # the database answers, so waiting will not help
                raise OutputError(str(error)) from None
            raise
        self._has_sent |= bool(remote)
