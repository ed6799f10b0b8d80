"""Compilers other than PoCL's give the same bits, and the kernels have no race."""

from setups import INTEL, OCLGRIND, RUSTICL, assert_stepping_tests_pass, assert_stored_digests

SHORT = "SameBits.InAShortWindowAndASurvey"


def test_oclgrind_finds_no_race_and_no_bad_access(bin_dir, tmp_path):
    log = tmp_path / "oclgrind.log"
    assert_stepping_tests_pass(bin_dir, {**OCLGRIND, "OCLGRIND_LOG": str(log)}, SHORT)
    assert log.read_text() == ""


def test_intels_runtime_gives_the_same_bits(bin_dir, monkeypatch):
    assert_stepping_tests_pass(bin_dir, INTEL, "SameBits.With*", "Underflow.Wild*", "Windows.GiveTheSame*")
    assert_stored_digests(
        bin_dir, monkeypatch, INTEL, ["generator-plummer-1.93", "galaxy-caustic", "separation-direct"]
    )


def test_rusticl_which_has_no_doubles_gives_the_same_bits(bin_dir, monkeypatch, run):
    assert "no, so it runs only the tree" in run("starstream", "devices", env=RUSTICL).stdout
    assert_stepping_tests_pass(bin_dir, RUSTICL, SHORT)
    assert_stored_digests(bin_dir, monkeypatch, RUSTICL, ["generator-plummer-1.93"])
