"""The zip that scripts/release makes."""

import os
import subprocess
import zipfile
from xml.etree import ElementTree


def test_the_zip_runs_and_lays_out_as_boinc_versions_of_known_classes(tree, tmp_path):
    environment = os.environ | {"RELEASE_TREE": str(tree.parent), "RELEASE_FOLDER": str(tmp_path)}
    made = subprocess.check_output(
        [tree.parents[1] / "scripts" / "release", "windows"], env=environment, text=True
    )
    zipfile.ZipFile(made.strip()).extractall(tmp_path / "Program Files")
    (release,) = (tmp_path / "Program Files").iterdir()
    command = ["wine", "bin/starstream.exe", "separation", "-f", "-a", "workunits/mock_stripe.lua"]
    subprocess.run(
        [*command, "-s", "workunits/mock_stripe_stars.txt", "--result", "tags"], cwd=release, check=True
    )
    assert "<search_likelihood>" in (release / "tags").read_text()
    for library in ("boinc", "dsfmt", "fmt", "httplib", "json", "lua", "opencl", "popt", "xxhash"):
        assert (release / "licences" / f"{library}.txt").read_text()

    boinc = release / "packaging" / "boinc"
    known = {name.text for name in ElementTree.parse(boinc / "plan_class_spec.xml").iter("name")}
    app_info = ElementTree.parse(boinc / "app_info.xml")
    assert all((release / "bin" / name.text).is_file() for name in app_info.iter("file_name"))
    classes = {name.text for name in app_info.iter("plan_class")}
    assert classes <= known and "mt_windows" in classes

    (tmp_path / "apps").mkdir()
    subprocess.run(
        ["bash", boinc / "add_version", release / "bin", tmp_path, "nbody", "1.10", *classes], check=True
    )
    folders = list((tmp_path / "apps" / "starstream_nbody" / "1.10").iterdir())
    assert {folder.name for folder in folders} == {
        f"windows_x86_64__{name}" for name in classes | {"cpu_windows"}
    }
    for folder in folders:
        program = ElementTree.parse(folder / "version.xml").findtext("file/physical_name")
        assert (folder / program).read_bytes() == (release / "bin" / "milkyway_nbody.exe").read_bytes()
