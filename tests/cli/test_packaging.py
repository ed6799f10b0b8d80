"""The files that a project deploys agree with each other. tests/cli/test_boinc.py runs app_info.xml."""

import subprocess
from xml.etree import ElementTree

import pytest


@pytest.fixture
def packaging(repository):
    return repository / "packaging" / "boinc"


def plan_classes(packaging):
    return [name.text for name in ElementTree.parse(packaging / "plan_class_spec.xml").iter("name")]


def test_add_version_lists_exactly_the_files_that_it_lays_out(packaging, tmp_path):
    for folder in ("bin", "project/apps"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("milkyway_nbody", "milkyway_separation", "libfmt.so.9", "libpopt.so.0"):
        (tmp_path / "bin" / name).write_text(name)
    command = [packaging / "add_version", "bin", "project", "nbody", "1.02", *plan_classes(packaging)]
    subprocess.run(command, cwd=tmp_path, check=True)

    folders = list((tmp_path / "project/apps/starstream_nbody/1.02").iterdir())
    assert len(folders) == 1 + len(plan_classes(packaging))
    for folder in folders:
        files = ElementTree.parse(folder / "version.xml").findall("file")
        listed = {
            file.findtext("physical_name"): file.findtext("logical_name", "milkyway_nbody") for file in files
        }
        assert listed == {path.name: path.read_text() for path in folder.glob("*1.02*")}
        assert len(listed) == 3

    again = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert again.returncode == 1 and "must not change" in again.stderr


def test_app_info_uses_only_known_plan_classes(packaging):
    used = {name.text for name in ElementTree.parse(packaging / "app_info.xml").iter("plan_class")}
    assert used and used <= set(plan_classes(packaging))


@pytest.mark.parametrize("application", ["nbody", "separation"])
def test_the_operators_page_uses_the_templates_names(application, packaging, repository):
    page = (repository / "docs" / "operators.md").read_text()
    for direction in ("in", "out"):
        template = ElementTree.parse(packaging / "templates" / f"starstream_{application}_{direction}")
        assert all(name.text in page for name in template.iter("open_name"))
