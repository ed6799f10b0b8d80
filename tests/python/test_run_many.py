"""Many runs at once: the bits of one, whatever their companions do."""

import functools
import itertools
from pathlib import Path

import numpy as np
import pytest
import starstream
from samples import ARGUMENTS, CLUSTER, WORKUNITS
from starstream import Model, Progenitor, Workunit, dwarf

GALAXY = starstream.potential.MWPotential2014()


def model(count=100, duration=0.01):
    cluster = Progenitor(dwarf.Plummer(1, 0.1, count=count), today=([15, 0, 5], [0, 180, 40]))
    return Model(cluster, GALAXY, duration=duration)


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_outcomes_come_in_order_with_the_bits_of_run(backend, data):
    first = model(300, 0.02)
    workunit = Workunit(CLUSTER, ARGUMENTS, seed=1, data=data)
    models = [first, model(1), workunit, model(150, 0.001), first]
    outcomes = starstream.run_many(models, backend=backend)
    for each, found in zip(models, outcomes, strict=True):
        alone = starstream.run(each, backend="cpu")
        assert (found.step, found.likelihood) == (alone.step, alone.likelihood)
        assert np.array_equal(found.bodies.position, alone.bodies.position)
        assert np.array_equal(found.bodies.velocity, alone.bodies.velocity)
    assert outcomes[2].likelihood == starstream.run(CLUSTER, ARGUMENTS, seed=1, data=data).likelihood


def test_a_failure_takes_no_other_with_it(caplog):
    diverging = "function makePotential() return function(x) return sqrt(-1), 0, 0 end end"
    Path("diverging.lua").write_text(CLUSTER.read_text() + diverging)
    faults = [
        (Workunit(CLUSTER, [99, 1, 10, 1], seed=1), starstream.ScriptError),
        (Workunit("diverging.lua", ARGUMENTS, seed=1), starstream.DivergenceError),
        (functools.partial(model, duration=-1), starstream.InputError),
        (str(WORKUNITS / "plummer.lua"), starstream.InputError),
    ]
    outcomes = starstream.run_many([each for faulty, _ in faults for each in (faulty, model)])
    expected = starstream.run(model()).bodies.position
    assert all(np.array_equal(found.bodies.position, expected) for found in outcomes[1::2])
    for failure, (_, kind) in zip(outcomes[::2], faults, strict=True):
        assert not failure and isinstance(failure.error, kind)
        with pytest.raises(kind):
            _ = failure.bodies
    assert "index 0 failed" in caplog.text and "too heavy" in caplog.text


def test_an_endless_list_is_set_up_only_a_little_ahead():
    made, one = itertools.count(1), model()
    runs = starstream.run_each((one for _ in made), backend="cpu")
    assert len(dict(itertools.islice(runs, 40))) == 40
    runs.close()
    assert next(made) < 40 + 40
    assert starstream.run_many([]) == starstream.run_many(iter([])) == []
