"""The files that a project deploys agree with each other. tests/cli/test_boinc.py runs app_info.xml."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest


@pytest.fixture
def packaging(repository):
    return repository / "packaging" / "boinc"


def plan_classes(packaging):
    return [name.text for name in ElementTree.parse(packaging / "plan_class_spec.xml").iter("name")]


@pytest.mark.parametrize(
    ("program", "libraries", "folder_name"),
    [
        ("milkyway_nbody", ("libfmt.so.9", "libpopt.so.0"), "x86_64-pc-linux-gnu__{}"),
        ("milkyway_nbody.exe", ("fmt.dll", "popt.dll"), "windows_x86_64__{}_windows"),
    ],
)
def test_add_version_lists_exactly_the_files_that_it_lays_out(
    packaging, tmp_path, program, libraries, folder_name
):
    for folder in ("bin", "project/apps"):
        (tmp_path / folder).mkdir(parents=True)
    for name in (program, "milkyway_separation", *libraries):
        (tmp_path / "bin" / name).write_text(name)
    command = [packaging / "add_version", "bin", "project", "nbody", "1.02", "mt", "opencl_amd"]
    subprocess.run(command, cwd=tmp_path, check=True)

    folders = list((tmp_path / "project/apps/starstream_nbody/1.02").iterdir())
    assert {folder.name for folder in folders} == set(map(folder_name.format, ("cpu", "mt", "opencl_amd")))
    for folder in folders:
        assert folder.name.partition("__")[2] in plan_classes(packaging)
        files = ElementTree.parse(folder / "version.xml").findall("file")
        listed = {file.findtext("physical_name"): file.findtext("logical_name", program) for file in files}
        assert listed == {path.name: path.read_text() for path in folder.glob("*1.02*")}
        assert len(listed) == 3

    again = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert again.returncode == 1 and "must not change" in again.stderr


def test_the_assimilator_may_run_twice_and_passes_on_no_missing_or_oversized_file(packaging, tmp_path):
    script = shutil.copytree(packaging / "bin", tmp_path / "bin") / "starstream_assimilate"
    limit = int(ElementTree.parse(packaging / "templates" / "starstream_nbody_out").findtext(".//max_nbytes"))
    (tmp_path / "ss-1-sound_0_r7_0").write_text("a report")
    with (tmp_path / "ss-1-large_1_r7_0").open("w") as large:
        large.truncate(limit + 1)
    for upload in ("ss-1-sound_0_r7_0", "ss-1-sound_0_r7_0", "ss-1-large_1_r7_0", "ss-1-gone_0_r7_0"):
        subprocess.run([script, "1", tmp_path / upload], check=True)
    subprocess.run([script, "--error", "2", "own_1", "1", "0"], check=True)

    results = tmp_path / "starstream" / "results"
    names = {path.name for path in (results / "ss-1").iterdir()}
    assert names == {"ss-1-sound", "ss-1-large.error", "ss-1-gone.error"}
    assert (results / "ss-1" / "ss-1-sound").read_text() == "a report"
    assert (results / "own_1.error").exists()


def test_only_the_fp32_classes_admit_a_gpu_without_doubles_and_separation_has_none(packaging, tmp_path):
    for each in ElementTree.parse(packaging / "plan_class_spec.xml").iter("plan_class"):
        if each.find("opencl") is not None:
            assert (each.find("double_precision_fp") is None) == ("_fp32" in each.findtext("name"))
    (tmp_path / "apps").mkdir()
    (tmp_path / "milkyway_separation").touch()
    command = [packaging / "add_version", tmp_path, tmp_path, "separation", "1.00", "opencl_amd_fp32"]
    refused = subprocess.run(command, capture_output=True, text=True, check=False)
    assert refused.returncode == 1 and "needs double precision" in refused.stderr


def test_app_info_uses_only_known_plan_classes(packaging):
    used = {name.text for name in ElementTree.parse(packaging / "app_info.xml").iter("plan_class")}
    assert used and used <= set(plan_classes(packaging))


@pytest.mark.parametrize("application", ["nbody", "separation"])
def test_the_operators_page_uses_the_templates_names(application, packaging, repository):
    page = (repository / "docs" / "operators.md").read_text()
    for direction in ("in", "out"):
        template = ElementTree.parse(packaging / "templates" / f"starstream_{application}_{direction}")
        assert all(name.text in page for name in template.iter("open_name"))
