"""Stands in for a BOINC project's database, daemons and hosts. tests/server has the real ones."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import starstream
from samples import BIN, REPOSITORY
from starstream import _core
from starstream.fit.boinc.project import Bounds, Project, Replicas

HELD = Replicas(made=2, unsent=0, running=1, back=1)
UNSENT = Replicas(made=2, unsent=2, running=0, back=0)


class Workunit(NamedTuple):
    name: str
    files: dict[str, Path]
    command: str
    bounds: Bounds

    def runs(self):
        return self.files["starstream_bundle"].read_text().splitlines()


class FakeProject(Project):
    """At each survey, `hosts(workunit)` returns a validated result, or else the workunit's Replicas.

    None loses the workunit, and "error" fails it.
    """

    def __init__(self, path, kind):
        shutil.copytree(REPOSITORY / "packaging" / "boinc" / "templates", path / "templates")
        for folder in ("starstream", "download"):
            (path / folder).mkdir()
        (path / "starstream/installed.json").write_text(
            json.dumps({"arithmetic_version": _core.ARITHMETIC_VERSION})
        )
        (path / "config.xml").write_text(
            f"""<boinc><config><download_dir>{path.resolve()}/download</download_dir>
            <uldl_dir_fanout>16</uldl_dir_fanout></config></boinc>"""
        )
        super().__init__(path, kind)
        self.kind = kind
        self.hosts = self.compute
        self.open = {}
        self.hastened = set()
        self.cancelled = set()

    def create_work(self, names, own_file, shared, command, bounds):
        for name in names:
            files = {
                logical: self._download_path(each) for logical, each in {own_file: name, **shared}.items()
            }
            self.open[name] = Workunit(name, files, command, bounds)

    def survey(self, prefix):
        states = {}
        for name, workunit in list(self.open.items()):
            if isinstance(outcome := self.hosts(workunit), Replicas):
                states[name] = outcome
                continue
            del self.open[name]
            if outcome is not None:
                self.assimilate(name, outcome)
                self.unstage(name)
        return states

    def assimilate(self, name, outcome):
        path = (
            self.results / name.rpartition("-")[0] / (f"{name}.error" if isinstance(outcome, str) else name)
        )
        path.write_bytes(b"" if isinstance(outcome, str) else outcome)

    def add_replica(self, names):
        self.hastened.update(names)

    def cancel(self, names):
        for name in names:
            self.cancelled.add(name)
            self.open.pop(name, None)

    def compute(self, workunit):
        """With the real program, in a folder that has only the task's files."""
        with tempfile.TemporaryDirectory() as slot:
            for logical, path in workunit.files.items():
                shutil.copy(path, Path(slot, logical))
            command = [BIN / f"milkyway_{self.kind}", *workunit.command.split(), "--backend", "cpu"]
            subprocess.run(command, cwd=slot, check=True, capture_output=True)
            return Path(slot, "result").read_bytes()


def assert_local_bits(journal):
    """For a fit of cluster.lua to data.hist, in the working folder."""
    for point, verdict, draw in journal:
        try:
            found = starstream.run("cluster.lua", point, seed=1, draw=draw, data="data.hist").likelihood
        except starstream.InputError as error:
            assert verdict == str(error)
        else:
            assert verdict == (found.total, found.measured_entries, found.empty_entries)


def banked(folder):
    with contextlib.closing(sqlite3.connect(Path(folder, "bank.sqlite"))) as bank:
        return bank.execute("SELECT draw, point, histogram, failure FROM runs ORDER BY draw").fetchall()


def made_up_report(runs):
    """N-body's, for the lines of a bundle. The peak is at the mass 12 and the radius 1.5, among noise."""
    header = {"format": "starstream report", "version": 1, "application": "nbody"}
    lines = [header | {"arithmetic_version": _core.ARITHMETIC_VERSION, "runs": len(runs)}]
    for run in runs:
        mass, radius = map(float, json.loads(run)["arguments"][:2])
        likelihood = -((mass - 12) ** 2) - 100 * (radius - 1.5) ** 2 - (mass * 1e9) % 1e-2
        lines.append({"likelihood": likelihood, "measured_entries": 2, "empty_entries": 0})
    return "".join(json.dumps(line) + "\n" for line in lines).encode()
