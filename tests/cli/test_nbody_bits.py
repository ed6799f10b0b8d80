"""The N-body outputs are the same bytes for any thread count, SIMD level and back end."""

import json

import pytest

OUTPUTS = ("out.txt", "out.hist", "tags.txt")
WHOLE_RUN = (
    "steps=6",
    "LMC=true",
    "galaxy=bar",
    "useBestLike=true",
    "BestLikeStart=0.5",
    "SimpleOutput=false",
)


@pytest.fixture
def engines(run):
    levels = json.loads(run("starstream", "devices", "--json").stdout)["cpu"]["simd_levels"]
    return [
        *(("--backend", "cpu", "--nthreads", 1, "--simd", level) for level in levels),
        *(("--backend", "cpu", "--nthreads", threads) for threads in (2, 7)),
        ("--backend", "opencl"),
    ]


@pytest.mark.parametrize(
    "model",
    [
        "bodies=1",
        "bodies=2",
        "bodies=33",
        "bodies=3001",
        "bodies=301 shape=coincident",
        "bodies=301 shape=massless",
        "bodies=301 shape=outlier",
        "bodies=301 criterion=Exact",
    ],
)
def test_every_engine_writes_the_same_bytes(run, repository, tmp_path, engines, model):
    script = repository / "tests/simulation/cluster.lua"
    run("milkyway_nbody", "-f", script, "-e", 1, "-z", "data.hist", "--backend", "cpu", *WHOLE_RUN)

    def outputs(engine):
        files = ("-h", "data.hist", "-o", "out.txt", "-z", "out.hist", "--result", "tags.txt")
        log = run("milkyway_nbody", "-f", script, "-e", 2, *files, *engine, *WHOLE_RUN, *model.split()).stderr
        assert ("Running on OpenCL" in log) == ("opencl" in engine)
        written = {name: (tmp_path / name).read_bytes() for name in OUTPUTS}
        assert log.endswith(written["tags.txt"].decode())
        for name in OUTPUTS:
            (tmp_path / name).unlink()
        return written

    expected = outputs(engines[0])
    assert b"<search_likelihood_PM_ra>" in expected["tags.txt"]
    assert b"9999999.9" not in expected["tags.txt"]
    for engine in engines[1:]:
        written = outputs(engine)
        assert [name for name in OUTPUTS if written[name] != expected[name]] == [], engine
