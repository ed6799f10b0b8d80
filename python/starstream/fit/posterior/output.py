"""The files of a posterior."""

import io
import json
import logging
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from starstream import _core
from starstream._common import FileGuard, Floats, read_text, write_text
from starstream.errors import InputError, OutputError
from starstream.fit import results
from starstream.fit.folder import _set_aside
from starstream.fit.posterior import figures, report
from starstream.fit.posterior.findings import Findings, Sampled

BANK = "bank.sqlite"
REVERSED = "beta-reversed"
_NAMES = ("samples.csv", "corner.png", "histograms.png", "posterior.json")


class Result:
    """Findings in the forms in which they are written."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self.content = report.describe(findings)
        self.samples: dict[str, Floats] = {}
        self._estimates: dict[str, dict[str, Any]] = dict(self.content["parameters"])
        if sampled := findings.sampled:
            self.samples = report.samples_of(findings, sampled)
            for name, mass in sampled.masses.items():
                column = f"{name}_derived" if name in self.samples else name
                self.samples[column], self._estimates[column] = mass.samples, self.content["derived"][name]

    def corner(self) -> Figure:
        self._require_samples()
        return figures.corner(self.samples, self._estimates)

    def histograms(self) -> Figure:
        return figures.histograms(self._findings, self._require_samples())

    def _require_samples(self) -> Sampled:
        if self._findings.sampled is None:
            raise InputError("the bank is too small to give samples")
        return self._findings.sampled

    def write(self, folder: Path) -> None:
        """An earlier posterior of other data or bounds stays, under other names."""
        samples, corner, histograms, document = paths = [folder / name for name in _NAMES]
        content = self.content | {"question": self._findings.question}
        if document.exists() and (not self.samples or _question_in(document) != content["question"]):
            logging.getLogger("starstream").warning("the earlier posterior is kept as %s", _set_aside(*paths))
        if self.samples:
            table = io.StringIO()
            rows = np.transpose(list(self.samples.values()))
            np.savetxt(table, rows, "%.10g", ",", header=",".join(self.samples), comments="")
            write_text(samples, table.getvalue())
            for path, figure in ((corner, self.corner()), (histograms, self.histograms())):
                picture = io.BytesIO()
                figure.savefig(picture, format="png", dpi=110)
                _core.write_file(path, picture.getvalue())
        results.write(document, "posterior", "nbody", content)


def _question_in(path: Path) -> Any:
    try:
        return json.loads(read_text(path, 1 << 28))["question"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def prepare(path: Path, bank: Path, both_beta_signs: bool, files: FileGuard) -> list[Path]:
    """Makes the folder for each sign, once it is known that no output would replace an input."""
    folders = [path, path / REVERSED][: 1 + both_beta_signs]
    files.reserve(bank, "the bank")
    for folder in folders:
        for name in _NAMES:
            files.reserve(folder / name, f"the posterior's {name}")
    for folder in (*folders, bank.parent):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(f"the output folder {folder} cannot be made: {error.strerror}") from None
    return folders
