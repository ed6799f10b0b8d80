"""A BOINC project into which packaging/boinc/install has put Starstream: its folders, tools and database."""

import hashlib
import json
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from starstream import _core
from starstream.errors import Error, InputError

# Constants of BOINC's database (boinc_db_types.h).
_UNSENT, _IN_PROGRESS = 2, 4
_SUCCESS = 1
_ASSIMILATED = 2
_CANCELLED = 16

_REPLICA_LIMITS = (
    "min_quorum",
    "target_nresults",
    "max_success_results",
    "max_error_results",
    "max_total_results",
)
_TOOL_SECONDS = 600


class ServerError(Error):
    """The database or a tool of the project failed, as it does while the server restarts."""


class Replicas(NamedTuple):
    """A workunit's results, counted by their state."""

    made: int
    unsent: int
    running: int
    back: int

    @property
    def queued(self) -> bool:
        return self.made == 0 or self.unsent > 0

    @property
    def begun(self) -> bool:
        return self.running + self.back > 0


class Bounds(NamedTuple):
    """The fields are flags of `create_work`."""

    rsc_fpops_est: float
    rsc_fpops_bound: float
    rsc_memory_bound: float
    rsc_disk_bound: float
    delay_bound: int


class Project:
    """As one application sees it. Workunits' names go into SQL, and so are never a volunteer's text."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path = path.resolve()
        self.results = self.path / "starstream" / "results"
        self._app = f"starstream_{kind}"
        if not (self.path / "config.xml").is_file():
            raise InputError(f"{path} is no BOINC project: it has no config.xml")
        try:
            installed = json.loads((self.path / "starstream" / "installed.json").read_text())
            self._arithmetic = installed["arithmetic_version"]
            config = ElementTree.parse(self.path / "config.xml")
            self._download = Path(_setting(config, "download_dir"))
            self._fanout = int(_setting(config, "uldl_dir_fanout"))
            inputs = ElementTree.parse(self.path / "templates" / f"{self._app}_in")
            self._limits = {name: int(_setting(inputs, name)) for name in _REPLICA_LIMITS}
            outputs = ElementTree.parse(self.path / "templates" / f"{self._app}_out")
            self.max_result_bytes = int(float(_setting(outputs, "max_nbytes")))
        except (OSError, ValueError, KeyError, ElementTree.ParseError) as error:
            raise InputError(
                f"{path} is not ready: run a release's packaging/boinc/install ({error})"
            ) from None
        if self._arithmetic != _core.ARITHMETIC_VERSION:
            raise InputError(
                f"{path} runs arithmetic version {self._arithmetic}, and this package has "
                f"{_core.ARITHMETIC_VERSION}: install both from the same release"
            )

    def stage(self, name: str, content: bytes) -> None:
        """Offers a file for download, in the folder that BOINC derives from its name."""
        path = self._download_path(name)
        if not path.parent.is_dir():
            path.parent.mkdir(exist_ok=True)
            path.parent.chmod(0o755)
        partial = path.with_name(f"{name}.partial")
        partial.write_bytes(content)
        partial.chmod(0o644)
        partial.replace(path)

    def unstage(self, name: str) -> None:
        for path in (self._download_path(name), self._download_path(name).with_name(f"{name}.md5")):
            path.unlink(missing_ok=True)

    def _download_path(self, name: str) -> Path:
        if not self._fanout:
            return self._download / name
        number = int(hashlib.md5(name.encode(), usedforsecurity=False).hexdigest()[1:8], 16)
        return self._download / f"{number % self._fanout:x}" / name

    def create_work(
        self, names: Sequence[str], own_file: str, shared: Mapping[str, str], command: str, bounds: Bounds
    ) -> None:
        """Each workunit opens the staged file of its own name as `own_file`.

        `shared` gives the staged name of each further logical name. Hosts keep those files.
        """
        flags = {"appname": self._app, "command_line": command, **self._limits, **bounds._asdict()}
        jobs = "".join(f"--wu_name {name} {name} {' '.join(shared.values())}\n" for name in names)
        with tempfile.NamedTemporaryFile("w") as template:
            template.write(_input_template(own_file, shared))
            template.flush()
            words = [word for flag, value in flags.items() for word in (f"--{flag}", str(value))]
            self._run(["create_work", *words, "--wu_template", template.name, "--stdin"], jobs)

    def survey(self, prefix: str) -> dict[str, Replicas]:
        """The workunits whose names start so, and whose result is not yet among `results`."""
        table = self._sql(
            f"""SELECT w.name, COUNT(r.id), COUNT(CASE WHEN r.server_state <= {_UNSENT} THEN 1 END),
                COUNT(CASE WHEN r.server_state = {_IN_PROGRESS} THEN 1 END),
                COUNT(CASE WHEN r.outcome = {_SUCCESS} THEN 1 END)
            FROM workunit w FORCE INDEX (wu_assim) LEFT JOIN result r ON r.workunitid = w.id
            WHERE w.appid = (SELECT id FROM app WHERE name = '{self._app}')
                AND w.assimilate_state < {_ASSIMILATED} AND w.name LIKE '{prefix}%'
            GROUP BY w.id"""
        )
        return {name: Replicas(*map(int, counts)) for name, *counts in map(str.split, table.splitlines())}

    def add_replica(self, names: Iterable[str]) -> None:
        """Sends each workunit to one more host, within the project's limits."""
        self._update(
            names,
            "target_nresults = target_nresults + 1",
            """target_nresults < max_success_results
            AND (SELECT COUNT(*) FROM result WHERE workunitid = workunit.id) < max_total_results""",
        )

    def cancel(self, names: Iterable[str]) -> None:
        self._update(names, f"error_mask = {_CANCELLED}")

    def _update(self, names: Iterable[str], change: str, condition: str = "TRUE") -> None:
        if listed := ", ".join(f"'{name}'" for name in names):
            self._sql(
                f"""UPDATE workunit SET {change}, transition_time = UNIX_TIMESTAMP()
                WHERE name IN ({listed}) AND canonical_resultid = 0 AND error_mask = 0 AND {condition}"""
            )

    def _sql(self, statement: str) -> str:
        return self._run(["starstream_sql"], statement)

    def _run(self, words: Sequence[str], text: str) -> str:
        command = [str(self.path / "bin" / words[0]), *words[1:]]
        try:
            done = subprocess.run(
                command,
                input=text,
                cwd=self.path,
                capture_output=True,
                text=True,
                timeout=_TOOL_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise ServerError(f"{command[0]} gave no answer in {_TOOL_SECONDS} s") from None
        if done.returncode != 0:
            raise ServerError(f"{command[0]} failed: {' '.join(done.stderr.split())}")
        return done.stdout


def _setting(tree: "ElementTree.ElementTree[ElementTree.Element]", name: str) -> str:
    if (text := tree.findtext(f".//{name}")) is None:
        raise ValueError(f"<{name}> is missing")
    return text.strip()


def _input_template(own_file: str, shared: Iterable[str]) -> str:
    names = [own_file, *shared]
    infos = [
        "<file_info>\n</file_info>",
        *["<file_info>\n<sticky/>\n<no_delete/>\n</file_info>"] * len(names[1:]),
    ]
    references = [f"<file_ref>\n<open_name>{name}</open_name>\n</file_ref>" for name in names]
    return "\n".join(
        ["<input_template>", *infos, "<workunit>", *references, "</workunit>", "</input_template>\n"]
    )
