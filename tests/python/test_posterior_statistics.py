"""The statistics of a posterior, on an analytic simulator."""

import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest
import toy_stream
from scipy import stats
from starstream.fit.posterior import diagnosis, learner, report
from starstream.fit.posterior.calibration import Calibration, calibrate, held_out, interval
from starstream.fit.posterior.entries import Table
from starstream.fit.posterior.inference import Inference
from starstream.fit.posterior.likelihood import Likelihood
from starstream.fit.posterior.progress import Progress
from starstream.fit.posterior.region import Region
from starstream.fit.posterior.rounds import Box
from starstream.fit.posterior.sampler import Samples, anneal
from starstream.fit.space import Parameter
from toy_stream import ENTRIES

BOX = Box([Parameter(name, 0, 1) for name in ("mass", "length", "time")])
CUBE = BOX.region


@pytest.fixture(scope="module")
def inference():
    return Inference(ENTRIES, toy_stream.bank(150), CUBE, 1)


@pytest.fixture
def random():
    return np.random.default_rng(3)


def observed(place, inference, random):
    return inference.likelihood.observed(toy_stream.runs(np.array([place]), random).values[0], random)


def test_the_sampler_gives_separate_modes_their_shares(random):
    modes = [stats.multivariate_normal([x, x, 0.5], width**2) for x, width in ((0.2, 0.01), (0.7, 0.03))]

    def log_likelihood(places):
        both = np.logaddexp(np.log(0.3) + modes[0].logpdf(places), np.log(0.7) + modes[1].logpdf(places))
        return np.where(CUBE.holds(places), both, -np.inf)

    prior = random.random((4096, 3))
    places = anneal(log_likelihood, Samples(prior, log_likelihood(prior)), 1, 512, random)[-1].places
    narrow = places[:, 0] < 0.45
    assert narrow.mean() == pytest.approx(0.3, abs=0.08)
    assert places[narrow].std(axis=0) == pytest.approx(0.01, rel=0.2)
    assert places[~narrow].std(axis=0) == pytest.approx(0.03, rel=0.2)


def test_ctrl_c_ends_the_sampler_without_a_word(random, capsys):
    def interrupted(places):
        raise KeyboardInterrupt

    prior = random.random((500, 2))
    with pytest.raises(KeyboardInterrupt):
        anneal(interrupted, Samples(prior, -1e3 * prior[:, 0]), 1, 80, random)
    assert tuple(capsys.readouterr()) == ("", "")


def test_a_time_with_two_modes_keeps_both(inference, random):
    found = inference.posterior(observed([0.5, 0.5, 0.15], inference, random), random)
    modes = diagnosis.modes(found.places[:, 2], found.places[:, 2])
    assert [mode["median"] for mode in modes] == pytest.approx([0.15, 0.85], abs=0.04)
    assert [mode["share"] for mode in modes] == pytest.approx([0.5, 0.5], abs=0.25)
    assert len(diagnosis.modes(found.places[:, 0], found.places[:, 0])) == 1
    assert diagnosis.of_bounds(found.places, BOX, BOX) == []


def test_the_likelihood_is_student_s_t_of_errors_and_scatter(random):
    table = toy_stream.bank(100)
    values = np.nan_to_num(table.values, nan=0.5)
    values[:, 16:] += random.standard_normal((100, 1))  # a factor that the means share
    likelihood = Likelihood(ENTRIES, dataclasses.replace(table, values=values), 1)
    emulator, freedom = likelihood.emulator, likelihood.degrees_of_freedom
    assert emulator.loadings.shape[1] > 0
    at = emulator(np.array([[0.4, 0.6, 0.3]]))
    correlation = emulator.loadings @ emulator.loadings.T + np.diag(emulator.uniqueness)
    covariance = correlation * np.outer(at.scatter, at.scatter) + np.diag(at.error[0] ** 2)
    expected = stats.multivariate_t(at.mean[0], covariance * (freedom - 2) / freedom, freedom)
    assert likelihood(values[0], at)[0] == pytest.approx(expected.logpdf(emulator.scale(values[0])))


def test_larger_errors_of_the_data_widen_the_posterior(inference, random):
    vague = Inference(dataclasses.replace(ENTRIES, errors=6 * ENTRIES.errors), toy_stream.bank(150), CUBE, 1)
    values = observed([0.5, 0.7, 0.3], inference, random)
    sharp, wide = (
        each.posterior(values, random, quick=True).places[:, 0].std() for each in (inference, vague)
    )
    assert wide > 3 * sharp


def test_an_empty_bin_is_never_cheaper_than_a_bad_value(inference, random):
    values = observed([0.5, 0.9, 0.3], inference, random)
    values[-1] = 1e6
    short, long = [0.5, 0.0, 0.3], [0.5, 0.9, 0.3]
    assert np.isnan(toy_stream.runs(np.array([short]), random).values[0, -1])
    filled = inference.likelihood.emulator(np.array([long]))
    empty = filled._replace(log_filled=np.where(np.arange(20) == 19, -8.0, filled.log_filled))
    assert inference.likelihood(values, empty) == -np.inf < inference.likelihood(values, filled)
    at_short, at_long = inference.likelihood(values, inference.likelihood.emulator(np.array([short, long])))
    assert at_short == -np.inf < at_long


def test_models_that_fail_are_excluded(random):
    table = toy_stream.bank(150)
    failed = table.places[:, 2:] > 0.6
    inference = Inference(
        ENTRIES, dataclasses.replace(table, values=np.where(failed, np.nan, table.values)), CUBE, 1
    )
    found = inference.posterior(observed([0.5, 0.7, 0.15], inference, random), random, quick=True)
    assert interval(found.places[:, 2], 0.95) == pytest.approx([0.15, 0.15], abs=0.06)

    def problems(places):
        return diagnosis.of_failures(inference.likelihood.emulator(places).log_success)

    assert problems(found.places) == []
    at_the_edge = inference.posterior(observed([0.5, 0.7, 0.55], inference, random), random, quick=True)
    assert [problem.kind for problem in problems(at_the_edge.places)] == ["touches a bound"]


def test_data_that_no_model_fits_are_told_from_those_that_one_does(inference, random):
    calibration = calibrate(inference, toy_stream.bank(10, seed=2), Progress())
    values = observed([0.5, 0.7, 0.3], inference, random)
    assert diagnosis.of_fit(inference.posterior(values, random, quick=True).misfit, 20, calibration) == []
    values[:12:2] *= 3
    (problem,) = diagnosis.of_fit(inference.posterior(values, random, quick=True).misfit, 20, calibration)
    assert problem.message.startswith("No model fits the data")


def test_a_bound_is_told_from_the_edge_of_a_narrowed_box(random):
    places = np.column_stack(
        [1 - abs(random.normal(0, 0.05, 4000)), random.normal(0.1, 0.02, 4000), random.random(4000)]
    )
    touching = diagnosis.of_bounds(places, BOX, BOX)
    assert [problem.parameter for problem in touching] == ["mass", "time"]
    assert "upper bound, 1" in touching[0].message
    assert "both bounds" in touching[1].message
    narrowed = diagnosis.of_bounds(places, BOX.within({"mass": (0.2, 0.5)}), BOX)
    assert (narrowed[0].kind, narrowed[0].parameter) == ("narrowed too far", None)


def test_a_bound_spoils_the_intervals_of_its_parameter_and_of_those_that_follow_it(random):
    mass, time = 1 - abs(random.normal(0, 0.05, 4000)), random.normal(0.5, 0.05, 4000)
    samples = {"mass": mass, "length": mass / 2 + random.normal(0, 0.01, 4000), "time": time}
    findings = SimpleNamespace(problems=diagnosis.of_bounds(np.transpose(list(samples.values())), BOX, BOX))
    estimates = {
        name: report._estimate(values, report._doubt(findings, name, values, samples))
        for name, values in samples.items()
    }
    counts = {"runs": 1, "new_runs": 1, "failures": 0}
    printed = report.summary({"parameters": estimates, "derived": {}, "problems": [], **counts})
    assert [line.split()[:4] for line in printed.splitlines()[2:4]] == [
        [name, "no", "sound", "interval:"] for name in ("mass", "length")
    ]
    assert estimates["length"]["note"] == "depends on the bounds of mass"
    assert float(printed.splitlines()[4].split()[1]) == pytest.approx(0.5, abs=0.01)


def ridge(random, count=4000):
    """Samples in which the sum of the first two of four parameters is known far better than either."""
    places = random.random((count, 4))
    places[:, 0] = 0.1 + 0.8 * places[:, 0]
    places[:, 1] = 1 - places[:, 0] + random.normal(0, 0.01, count)
    return places


def test_a_region_follows_a_ridge_and_is_drawn_from_uniformly(random):
    region = Region.from_lists(Region.around([ridge(random)], random).as_lists())
    assert region.holds(ridge(random)).mean() > 0.995
    cube = random.random((50_000, 4))
    rejected, drawn = cube[region.holds(cube)], region.draw(4200, np.random.default_rng(1))
    assert len(rejected) < 0.2 * len(cube) and region.holds(drawn).all()
    for normal in (*np.eye(4), *region.normals):
        assert stats.ks_2samp(drawn @ normal, rejected @ normal).pvalue > 1e-3
    assert (region.draw(7, np.random.default_rng(1)) == drawn[:7]).all()


def test_a_posterior_that_reaches_a_cut_corner_is_not_sound(random):
    box = Box([Parameter(name, 0, 1) for name in "abcd"], Region.around([ridge(random)], random))
    assert diagnosis.of_planes(ridge(random), box) == []
    moved = ridge(random) + np.array([0, 0.035, 0, 0])
    (problem,) = diagnosis.of_planes(moved[box.region.holds(moved)], box)
    assert problem.kind == "narrowed too far"


def test_a_derived_quantity_follows_its_own_power(inference, random):
    values = observed([0.5, 0.7, 0.3], inference, random)
    twice = inference.deriving([lambda places: 2 * places[:, 0]]).tempered(np.array([1, 1, 1, 0.25]))
    mass, *_, derived = twice.posterior(values, random, quick=True).quantities.T
    assert derived.std() / mass.std() == pytest.approx(4, rel=0.25)
    assert stats.spearmanr(mass, derived).statistic > 0.999


def test_intervals_that_miss_too_often_fail_the_calibration():
    calibration = Calibration(np.array([[68, 45, 90], [95, 80, 100]]), np.ones(3), np.ones(3), np.ones(100))
    assert calibration.too_narrow.tolist() == [False, True, False]
    assert calibration.too_wide.tolist() == [False, False, True]
    assert "length" in diagnosis.of_calibration(calibration, ["mass", "length", "time"])[0].message


@pytest.mark.parametrize(("runs", "mocks"), [(60, 20), (300, 100), (4500, 150), (30_000, 200)])
def test_the_mocks_are_the_first_runs_that_succeed(runs, mocks):
    values = np.where(np.arange(runs) % 3 == 0, np.nan, 1.0)[:, None]
    table = Table(values, values, values)
    assert (held_out(table) & table.succeeded).sum() == mocks


@pytest.mark.parametrize("kind", ["processes", "networks"])
def test_a_learner_s_left_out_residuals_are_those_of_new_runs(kind, random, monkeypatch):
    monkeypatch.setattr(learner, "_NETWORK_STEPS", 400)
    monkeypatch.setattr(learner, "MOST_ROWS_FOR_A_PROCESS", 1000 * (kind == "processes"))
    places = random.random((800, 2))
    targets = np.column_stack([np.sin(5 * places[:, 0]), 3 * places.prod(axis=1) - 1])
    targets += random.normal(0, 0.2, targets.shape)
    learnt = learner.learn(places[:300], targets[:300], [0, 0], 1)
    assert (targets[:300] - learnt.left_out).std(axis=0) == pytest.approx(0.21, rel=0.15)
    assert (targets[300:] - learnt(places[300:])).std(axis=0) == pytest.approx(0.21, rel=0.15)


def test_no_weight_of_a_network_decays_to_a_subnormal_number(random):
    inputs = random.uniform(-1, 1, (256, 2)).astype(np.float32)
    network = learner._train(inputs, np.hstack([inputs, inputs**2]), 1)
    weights = abs(np.concatenate([layer.ravel() for layer in network.coefs_]))
    assert 0 < (weights == 0).mean() < 1
    assert weights[weights > 0].min() > np.finfo(np.float32).smallest_normal


def test_walkers_that_seldom_move_go_on_until_their_samples_differ(random):
    def log_likelihood(places):  # a thin ring, which nearly every straight move leaves
        return -0.5 * ((np.hypot(*(places - 0.5).T) - 0.3) / 0.002) ** 2

    def share_of_distinct(most_thinning):
        prior = random.random((4096, 2))
        stages = anneal(log_likelihood, Samples(prior, log_likelihood(prior)), 1, 512, random, most_thinning)
        return len(np.unique(stages[-1].places, axis=0)) / len(stages[-1].places)

    assert share_of_distinct(1) < 0.12 < 0.15 < share_of_distinct(8)


def test_an_emulated_run_has_no_negative_count_or_dispersion(inference, random):
    predicted = inference.likelihood.emulator(random.random((50, 3)))
    drawn = inference.likelihood.draw(predicted._replace(scatter=np.full_like(predicted.scatter, 3)), random)
    assert drawn[:, ENTRIES.are_positive].min() == 0
    assert drawn[:, ~ENTRIES.are_positive].min() < 0
