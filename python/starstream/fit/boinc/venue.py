"""From the flags of `--boinc` to a dispatcher for one output folder."""

import contextlib
import dataclasses
import fcntl
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starstream import _core
from starstream._common import FileGuard
from starstream.errors import InputError, OutputError
from starstream.fit.boinc.applications import Answer, Application
from starstream.fit.boinc.dispatcher import Dispatcher
from starstream.fit.boinc.ledger import Ledger
from starstream.fit.boinc.project import Project
from starstream.fit.boinc.sender import Policy
from starstream.fit.boinc.status import STATUS, Status

_LEDGER = "boinc.sqlite"


@dataclass(frozen=True)
class Venue:
    project: Project
    policy: Policy
    folder: Path

    @staticmethod
    def of(options: Namespace, kind: str, files: FileGuard, *, under_mpi: bool) -> "Venue | None":
        """None without `--boinc`. It refuses flags that do not go together, and makes no file."""
        names = (field.name for field in dataclasses.fields(Policy))
        given = {name: value for name in names if (value := getattr(options, name)) is not None}
        if not options.boinc:
            if given:
                raise InputError(f"--{next(iter(given)).replace('_', '-')} belongs to --boinc")
            return None
        if under_mpi:
            raise InputError("a search with --boinc is one process: leave out mpirun")
        for name in (_LEDGER, STATUS):
            files.reserve(options.output / name, f"the search's {name}")
        return Venue(Project(options.boinc, kind), Policy(**given), options.output)

    @contextlib.contextmanager
    def dispatching(
        self, application: Application[Answer], identity: dict[str, Any], names: Sequence[str]
    ) -> Iterator[Dispatcher[Answer]]:
        """`identity` is the problem's, and `names` are its parameters'."""
        project = self.project
        if 2 * application.report_bytes > project.max_result_bytes:
            raise InputError(
                f"one run's result may be over the project's limit of {project.max_result_bytes} bytes: "
                "use fewer bins"
            )
        own = {"problem": identity, "command": application.command(), "arithmetic": _core.ARITHMETIC_VERSION}
        with contextlib.ExitStack() as stack:
            ledger = stack.enter_context(contextlib.closing(Ledger(self.folder / _LEDGER, own)))
            inbox = project.results / ledger.prefix
            inbox.mkdir(parents=True, exist_ok=True)
            try:
                fcntl.flock(stack.enter_context((inbox / ".lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise OutputError(
                    f"the search of {self.folder} is running. If this folder is a copy, remove its {_LEDGER}"
                ) from None
            if ledger.former_prefix:
                project.cancel(project.survey(ledger.former_prefix))
            status = Status(self.folder, project.path, ledger, names)
            status.survey = project.survey(ledger.prefix)  # a database that is out of reach now is an error
            dispatcher = Dispatcher(project, application, ledger, self.policy, status)
            stack.callback(dispatcher.close)
            ending = "stopped"
            try:
                yield dispatcher
                ending = "finished"
            finally:
                status.state = ending
                status.write()
