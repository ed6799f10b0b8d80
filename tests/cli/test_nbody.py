"""The N-body program's modes, outputs and refusals."""

import re
import shutil

import pytest

MATCH_TERMS = ["useVelDisp=true", "useBetaComp=true", "useDist=true", "useMomentum=true", "bodies=600"]


def tags(done):
    return {
        name: float(value) for name, value in re.findall(r"<search_likelihood_?(\w*)>(.*?)<", done.stderr)
    }


@pytest.fixture
def nbody(run, repository, tmp_path):
    """Runs the program beside cluster.lua."""
    shutil.copy(repository / "tests/simulation/cluster.lua", tmp_path)
    return lambda line, *more, **options: run("milkyway_nbody", *line.split(), *more, **options)


@pytest.fixture
def terms(nbody):
    """Makes data.hist and model.hist, and gives the tags of the model's simulation."""
    nbody("-f cluster.lua -e 1 -z data.hist", *MATCH_TERMS)
    return tags(nbody("-f cluster.lua -e 2 -h data.hist -z model.hist", *MATCH_TERMS))


def test_the_tags_come_in_order_and_add_up(terms):
    total, *parts = terms.values()
    assert " ".join(terms) == " EMD Mass Beta Vel BetaAvg VelAvg Dist PM_dec PM_ra Momentum"
    assert sum(parts) == pytest.approx(total, abs=1e-11)
    assert max(parts) < 0


def test_each_match_flag_adds_its_terms(nbody, terms):
    for flags, added in {
        "-s model.hist": "",
        "-S model.hist": "Beta",
        "-V model.hist": "Vel",
        "-D model.hist": "Beta Vel",
        "-Q model.hist": "BetaAvg VelAvg Dist",
        "--match-histogram-all=model.hist": "Beta Vel BetaAvg VelAvg Dist PM_dec PM_ra",
        "-A absent.hist -V model.hist": "Vel",
        "-s model.hist -A absent.hist": "",
        "-S -s model.hist": "Beta",
        "-s model.hist -D": "Dist",
        "-Q --match-histogram model.hist -B": "VelAvg BetaAvg",
        "-s model.hist -VUL": "Vel PM_dec PM_ra Momentum",
        "-s model.hist --match-dist --match-dist": "Dist",
    }.items():
        expected = sum(terms[name] for name in ["EMD", "Mass", *added.split()])
        assert tags(nbody(f"-h data.hist {flags}")) == {"": pytest.approx(expected, abs=1e-7)}, flags


def test_a_verbose_match_shows_its_terms_and_bins(nbody, terms, tmp_path):
    assert nbody("-h data.hist -D model.hist").stdout == ""
    done = nbody("-h data.hist -D model.hist --verbose --result tags.txt")
    shown = re.search(r"^velocity dispersion +(\S+)", done.stdout, re.M)
    assert float(shown[1]) == pytest.approx(-terms["Vel"], abs=1e-8)
    assert "differs most" in done.stdout
    entries, tag = done.stderr.splitlines(keepends=True)
    assert "measured entries" in entries and (tmp_path / "tags.txt").read_text() == tag


def test_verification_takes_no_step_and_writes_nothing(nbody, tmp_path):
    done = nbody("-v -f cluster.lua steps=1e9 InitialOutput=true MultiOutput=true")
    assert "File is OK" in done.stderr
    assert "steps = 1000000000\n" in done.stdout
    assert "halo = Halo.logarithmic{vhalo = 75, scaleLength = 12, flattenZ = 1}\n" in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["cluster.lua"]


@pytest.mark.parametrize("fault", ["bins=none", "bins=0", "galaxy=broken", "eps2=-1"])
def test_verification_fails_a_faulty_workunit(nbody, fault):
    assert "File failed" in nbody("--verify-file -f cluster.lua", fault, status=13).stderr


@pytest.mark.parametrize(
    ("line", "status", "mention"),
    [
        ("--colour -f cluster.lua -t", 1, "--colour"),
        ("-t", 12, "--input-file"),
        ("-f cluster.lua", 12, "no result"),
        ("-f absent.lua -t", 13, "absent.lua"),
        ("-f data.hist -t", 13, "data.hist"),
        ("-f cluster.lua -t colour=red", 13, "colour"),
        ("-f cluster.lua -h absent.hist", 15, "absent.hist"),
        ("-f cluster.lua -h cluster.lua", 15, "cluster.lua, line 3"),
        ("-f cluster.lua -h data.hist", 15, "data.hist: it has lambdaBins = 1"),
        ("-f cluster.lua -h data.hist bins=1", 15, "data.hist: its 9 columns"),
        ("-f cluster.lua -z out.hist bins=none", 15, "makeHistogram"),
        ("-f cluster.lua -m bins=0", 15, "lambdaBins"),
        ("-f cluster.lua -o absent/out.txt", 5, "absent/out.txt"),
        ("-f cluster.lua -z .", 5, "cannot write ."),
        ("-f cluster.lua -t --result absent/tags.txt", 5, "absent/tags.txt"),
        ("-f cluster.lua -h data.hist -z ./data.hist", 1, "-h and -z"),
        ("-f cluster.lua -o both -z both", 1, "-z and -o"),
        ("-f cluster.lua -m IterMax=1e9", 15, "IterMax"),
        ("-h data.hist -s cluster.lua --result cluster.lua", 1, "the model and --result"),
        ("-f cluster.lua -t -y", 1, "-y is a flag of MilkyWay@home up to release 1.84"),
        ("-f cluster.lua -o --seed 3", 1, "followed by the flag '--seed'"),
        ("-f cluster.lua -t bodies=9 --sed 3", 1, "--sed"),
        ("-f cluster.lua -t -np 9 -p bodies=9 --seed 3", 1, "makes '--seed' an argument"),
        ("-f cluster.lua -t --result=", 1, "empty"),
        ("-h data.hist -s data.hist -o out.txt -z out.hist", 1, "(-o) and --histoout-file (-z)"),
        ("-h data.hist -s data.hist -S other.hist", 1, "other.hist"),
        ("-h data.hist -s data.hist -v -f cluster.lua", 1, "exclude each other"),
        ("-s data.hist", 1, "--histogram-file"),
        ("-h data.hist --match-pm", 1, "needs -s"),
    ],
)
def test_a_refusal_comes_before_the_first_step(nbody, tmp_path, line, status, mention):
    header = "n = 9\nmassPerParticle = 1\nlambdaBins = 1\nbetaBins = 1\n"
    (tmp_path / "data.hist").write_text(header + "1 0 0 1 0.1 0 0 0 0\n")
    done = nbody(line, *([] if "-s" in line.split() else ["InitialOutput=true"]), status=status)
    assert mention in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cluster.lua", "data.hist"]


def test_a_failing_lua_potential_has_its_own_status(nbody):
    assert "no field here" in nbody("-f cluster.lua -t galaxy=broken", status=14).stderr


def test_a_full_disk_costs_neither_the_tags_nor_the_other_file(nbody, terms, tmp_path):
    done = nbody("-f cluster.lua -e 2 -h data.hist -z /dev/full -o out.txt", *MATCH_TERMS, status=5)
    assert "/dev/full" in done.stderr
    assert tags(done) == terms
    assert (tmp_path / "out.txt").read_text().count("\n") == 604


def test_bodies_alone_need_no_histogram_settings(nbody, tmp_path):
    assert "makeHistogram" in nbody("-f cluster.lua -o out.txt bins=none SimpleOutput=false").stderr
    assert (tmp_path / "out.txt").read_text().splitlines()[-1].count(",") == 14


def test_the_printed_histogram_is_the_file_without_comments(nbody, tmp_path):
    done = nbody("-f cluster.lua -m -t -z out.hist")
    text = (tmp_path / "out.hist").read_text()
    assert text[text.index("\nn = ") :] in done.stderr
    assert "# Nbody = 200\n# Evolve backward time = 0.000000\n# Evolve forward time = 0.020000\n" in text
    assert re.fullmatch(r"<run_time> \d+\.\d{6} </run_time>\n", done.stdout)


def test_the_logged_seed_repeats_a_run(nbody, tmp_path):
    seed = re.search(r"--seed \d+", nbody("-f cluster.lua -o first.txt").stderr)[0]
    nbody(f"-f cluster.lua -o second.txt {seed}")
    assert (tmp_path / "first.txt").read_bytes() == (tmp_path / "second.txt").read_bytes()


def test_flags_may_follow_the_scripts_arguments(nbody, tmp_path):
    nbody("-f cluster.lua -o first.txt --seed 10 bodies=9")
    nbody("-f cluster.lua bodies=9 -o second.txt --seed 010")
    assert (tmp_path / "first.txt").read_bytes() == (tmp_path / "second.txt").read_bytes()


def test_a_flag_that_the_mode_does_not_use_is_named(nbody, terms):
    assert "nothing for --output-file (-o)" in nbody("-v -f cluster.lua -o out.txt").stderr
    assert "does not use --seed (-e)" in nbody("-h data.hist -s model.hist -e 1").stderr


@pytest.mark.parametrize(("flags", "columns"), [("-x", 9), ("-bP", 13), ("-x -b", 9), ("-b -x", 9)])
def test_the_older_flags_choose_the_columns(nbody, tmp_path, flags, columns):
    nbody(f"-f cluster.lua -o out.txt {flags} SimpleOutput=false")
    lines = (tmp_path / "out.txt").read_text().splitlines()
    assert lines[0].startswith("cartesian") and len(lines[-1].split(",")) == columns


def test_other_clients_flags_are_accepted(nbody):
    done = nbody("--visualizer-bin x --visualizer-args y --use-gpu --abort-nsteps 9 -f cluster.lua -t")
    assert "<run_time>" in done.stdout
