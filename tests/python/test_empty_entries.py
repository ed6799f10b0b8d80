"""The data's measured entries for which a model has no value."""

import copy
import pickle
from pathlib import Path

import pytest
import starstream
from samples import ARGUMENTS, CLUSTER
from starstream import plot


def histogram(dispersion_errors, *, model=False, window=1):
    """Three bins, of which the data use the first two."""
    header = "n = 30\nmassPerParticle = 1\ntotalSimulated = 40\nlambdaBins = 3\nbetaBins = 1\n"
    rows = [f"{int(k < 2)} {k} 0 0.3 0.1 {k + 5} {error} 0 0\n" for k, error in enumerate(dispersion_errors)]
    Path("made.hist").write_text(header + f"betaDispBins = {window}\n" + "".join(rows))
    return starstream.read_histogram("made.hist", model=model)


def test_a_likelihood_keeps_its_counts_and_still_unpacks_as_two():
    likelihood = starstream.match(histogram([1, 1, 1]), histogram([1, 0, 0], model=True), ["beta_dispersion"])
    for same in (likelihood, pickle.loads(pickle.dumps(likelihood)), copy.deepcopy(likelihood)):
        total, terms = same
        assert (total, terms["beta_dispersion"]) == (-12.5, -12.5)
        assert (same.measured_entries, same.empty_entries) == (2, 1)


def test_a_run_counts_them(data):
    likelihood = starstream.run(CLUSTER, ARGUMENTS, seed=2, data=data).likelihood
    statistics = starstream.read_histogram(data).statistics
    measured = sum((each.error > 0).sum() for name, each in statistics.items() if name in likelihood.terms)
    assert likelihood.measured_entries == measured > 0
    assert likelihood.empty_entries == 0


@pytest.mark.parametrize(
    ("errors", "window", "marked"),
    [
        ([1, 1, 0], 1, []),
        ([1, 0, 0], 2, [[1, 6]]),
        ([0, 0, 0], 1, [[0, 5], [1, 6]]),
        ([0, 0, 1], 3, [[0, 5]]),
    ],
)
def test_the_plot_marks_them(errors, window, marked):
    data, model = histogram([1, 1, 1], window=window), histogram(errors, model=True)
    assert starstream.match(data, model, ["beta_dispersion"]).empty_entries == len(marked)
    figure = plot.histograms(data, model)
    crosses = [line for line in figure.axes[2].lines if line.get_marker() == "x"]
    assert [point for line in crosses for point in line.get_xydata().tolist()] == marked
    assert any("no value" in text.get_text() for text in figure.legends[0].get_texts()) == bool(marked)
