"""Stripes from Python."""

import math
import pickle
import shutil

import numpy as np
import pytest
import starstream
from samples import SEARCH, STARS, TRUTH, call, tag
from scipy import optimize
from test_nbody import interrupted


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_an_evaluation_has_the_bits_of_the_program(backend):
    stripe = starstream.Stripe(SEARCH, STARS, modfit=True, backend=backend)
    values = stripe.file.values * 1.001
    log = call("starstream", "separation", "-f", "-a", SEARCH, "-s", STARS, *values.tolist()).stderr
    found = stripe.evaluate(values)
    assert f"{found.likelihood:.15f}" == tag(log)
    assert [f"{x:.15f}" for x in found.integrals[1:]] == tag(log, "stream_integral").split()
    assert f"{found.component_likelihoods[0]:.15f}" == tag(log, "background_likelihood")
    assert stripe.log_likelihood(values) == pytest.approx(found.likelihood * 8000 * math.log(10), rel=1e-15)


def test_parameters_have_names_in_the_server_s_order(stripe):
    file = starstream.ParameterFile(SEARCH)
    assert file.names[:9] == ("f", "q", "epsilon1", "mu1", "r1", "theta1", "phi1", "sigma1", "epsilon2")
    assert file.bounds[3] == (350, 400) and stripe.file.bounds is None
    values = stripe.file.values.copy()
    values[4] = 25.1
    assert stripe.log_likelihood({"r1": 25.1}) == stripe.log_likelihood(values) < stripe.log_likelihood()
    stripe.file.write("moved.lua", values / 3)
    assert np.array_equal(starstream.ParameterFile("moved.lua").values, values / 3)
    for wrong in ({"r3": 1}, values[1:]):
        with pytest.raises(starstream.InputError, match=r"mock_stripe\.lua"):
            stripe.log_likelihood(wrong)


def test_an_impossible_model_has_minus_infinity(stripe, hidden):
    assert (
        stripe.log_likelihood({"f": 1.5}) == stripe.log_likelihood({"mu1": 200, "sigma1": 0.01}) == -math.inf
    )
    with pytest.raises(starstream.InputError, match="sigma"):
        stripe.evaluate({"sigma1": 0})
    cut = starstream.Stripe(hidden, STARS, backend="cpu")
    assert cut.evaluate().hidden_streams == (2,) and cut.log_likelihood() == -math.inf


def test_memberships_are_the_odds_of_the_true_component(stripe):
    stars, components = stripe.file.mock(5000, seed=5, modfit=True)
    drawn = starstream.Stripe(stripe.file, stars, modfit=True, backend="cpu")
    shares = drawn.memberships()
    assert shares.shape == (5000, 3) and shares.sum(axis=1) == pytest.approx(1)
    for k in range(3):
        likely = shares[:, k] > np.percentile(shares[:, k], 80)
        assert (components[likely] == k).mean() == pytest.approx(shares[likely, k].mean(), abs=0.05)
    low, high = drawn.coordinates().min(axis=0), drawn.coordinates().max(axis=0)
    assert low[:2] == pytest.approx([350, -1.25], abs=0.1) and high == pytest.approx(
        [400, 1.25, 22.5], abs=0.1
    )


def test_scipy_can_maximise_it_and_a_pool_can_pickle_it(stripe):
    copy = pickle.loads(pickle.dumps(stripe.log_likelihood))
    found = optimize.minimize_scalar(lambda r: -copy({"r2": r}), bounds=(13, 17))
    assert found.x == pytest.approx(15, abs=0.3) and -found.fun == stripe.log_likelihood({"r2": found.x})


def test_a_stripe_refuses_foreign_stars_and_guards_its_files(stripe, tmp_path):
    with pytest.raises(starstream.InputError, match="latitude"):
        starstream.Stripe(TRUTH, stripe.stars[:, [1, 0, 2]], backend="cpu")
    with pytest.raises(starstream.InputError, match="outside stripe 82"):
        starstream.Stripe(TRUTH, stripe.stars * [1, -1, 1], backend="cpu")
    copies = [shutil.copy(path, tmp_path) for path in (TRUTH, STARS)]
    file = starstream.Stripe(*copies, backend="cpu").file
    for path in copies:
        with pytest.raises(starstream.InputError, match="both name"):
            file.write(path)


def test_ctrl_c_ends_a_direct_integral():
    interrupted(starstream.Stripe(TRUTH, STARS, integral="direct", backend="cpu").evaluate)
