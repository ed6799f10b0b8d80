"""packaging/boinc/install, and the hosts that its plan classes admit."""

import re
import shutil

import pytest
from hosts import INTEL_WITHOUT_DOUBLES, NVIDIA, WINDOWS, MadeUpHost
from project import RELEASE, wait_for

VERSIONS = """SELECT app.name, version_num, plan_class FROM app_version v JOIN app ON app.id = appid
    WHERE NOT v.deprecated AND app.name LIKE 'starstream%' ORDER BY v.id"""


def files_of(project):
    written_by_boinc = re.compile(r"(log|pid|tmp)_|run_state|.*__pycache__")
    paths = (path for path in project.path.rglob("*") if path.is_file())
    return {
        p: p.stat().st_mtime_ns for p in paths if not written_by_boinc.match(str(p.relative_to(project.path)))
    }


def test_what_the_first_release_s_page_had_an_operator_do_is_upgraded(project):
    folder = project.path / "apps/starstream_nbody/1.00/x86_64-pc-linux-gnu"
    folder.mkdir(parents=True)
    (folder / "starstream_nbody_1.00").write_text("a version without a plan class")
    app = "<app><name>starstream_nbody</name><user_friendly_name>N-body</user_friendly_name></app></boinc>"
    (project.path / "project.xml").write_text(
        (project.path / "project.xml").read_text().replace("</boinc>", app)
    )
    project.tool("xadd")
    project.tool("update_versions", "--noconfirm")
    commands = [f"sample_bitwise_validator -d 2 --app starstream_{name}" for name in ("nbody", "separation")]
    daemons = "".join(f"<daemon><cmd>{command}</cmd></daemon>" for command in commands)
    project.edit_config("</daemons>", f"{daemons}</daemons>")
    assert project.sql(VERSIONS) == [["starstream_nbody", "100", ""]]

    project.install()
    classes = sorted(kind for app, _, kind in project.sql(VERSIONS) if app == "starstream_nbody")
    assert classes == [
        "cpu",
        "cuda",
        "mt",
        "opencl_amd",
        "opencl_amd_fp32",
        "opencl_intel_gpu",
        "opencl_intel_gpu_fp32",
        "opencl_nvidia",
    ]
    config = (project.path / "config.xml").read_text()
    assert config.count("sample_bitwise_validator") == 2
    assert "<one_result_per_user_per_wu>1<" in config and "<ignore_upload_certificates>0<" in config


def test_every_daemon_starts_and_a_second_installation_changes_nothing(project):
    project.start()
    daemons = re.findall(
        r"^\s+\d+\s+(\d+)\s+running\s+locked\s+no\s+(.*)", project.tool("status", "-v"), re.MULTILINE
    )
    assert len({pid for pid, _ in daemons}) == 9, project.tool("status", "-v")
    before = files_of(project), project.sql(VERSIONS)
    assert "already installed" in project.install()
    assert (files_of(project), project.sql(VERSIONS)) == before


def test_a_later_release_replaces_it_in_a_running_project_that_keeps_its_key_elsewhere(project, tmp_path):
    later = shutil.copytree(RELEASE, tmp_path / "later")
    with (later / "bin" / "milkyway_nbody").open("ab") as program:
        program.write(b"another build")
    (tmp_path / "windows").mkdir()
    for name in ("milkyway_nbody.exe", "milkyway_separation.exe"):
        (tmp_path / "windows" / name).write_text("stands in for a Windows program")
    before = {app: int(number) for app, number, _ in project.sql(VERSIONS)}

    key = (project.path / "keys" / "code_sign_private").rename(tmp_path / "key")
    refusal = project.install("--also", tmp_path / "windows", release=later, status=1)
    for path in re.findall(r"^  (/.*)", refusal, re.MULTILINE):
        with open(f"{path}.sig", "w") as signature:
            signature.write(project.tool("sign_executable", path, key))
    assert "Restarting" in project.install("--also", tmp_path / "windows", release=later)

    after = {(app, int(number)) for app, number, kind in project.sql(VERSIONS) if "windows" not in kind}
    assert after == {(app, number + (app == "starstream_nbody")) for app, number in before.items()}


@pytest.mark.parametrize(
    ("name", "host", "plan_class"),
    [
        ("old", {"glibc": "2.33", "cores": 8}, None),
        ("single", {"glibc": "2.34"}, "cpu"),
        ("many", {"glibc": "2.34", "cores": 8}, "mt"),
        ("nvidia", {"gpus": NVIDIA}, "cuda"),
        ("intel", {"gpus": INTEL_WITHOUT_DOUBLES}, "opencl_intel_gpu_fp32"),
        ("windows", {"system": WINDOWS, "cores": 8}, "mt_windows"),
    ],
)
def test_a_host_gets_the_version_that_it_can_run(project, name, host, plan_class):
    files = ("plummer.lua", "plummer.hist")
    for file in files:
        project.tool("stage_file", "--copy", RELEASE / "workunits" / file)
    project.tool("create_work", "--appname", "starstream_nbody", "--wu_name", f"class_{name}", *files)
    made_up = MadeUpHost(project, name, **host)
    if plan_class:
        assert wait_for(made_up.call, "task")[0].plan_class == plan_class
        assert (".exe</name>" in made_up.reply) == (name == "windows")
    else:
        wait_for(MadeUpHost(project, "witness").call, "task")  # so its other replica is on offer too
        assert not made_up.call()


def test_the_operators_page_creates_work(project):
    project.sql("UPDATE workunit SET error_mask = 16, transition_time = 0")  # cancels those above
    page = (RELEASE / "docs" / "operators.md").read_text()
    [commands] = [
        block for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL) if "create_work" in block
    ]
    project.tool("/bin/bash", "-ec", f"S={RELEASE}\n{commands}")
    rows = project.sql(
        "SELECT rsc_fpops_est, min_quorum, max_total_results FROM workunit WHERE NOT error_mask ORDER BY id"
    )
    estimates = re.findall(r"--rsc_fpops_est (\S+)", commands)
    assert [list(map(float, row)) for row in rows] == [[float(each), 2, 10] for each in estimates]
