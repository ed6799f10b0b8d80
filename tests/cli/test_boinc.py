"""Both applications under the real BOINC client."""

import re
import resource
import shutil
import time
from pathlib import Path

import pytest
from boinc_client import RPC_PORT, as_standalone, cpu_seconds, wait_for
from faulty_opencl import faulty_gpu
from tasks import TASKS, nbody, started

ENDLESS = nbody(bodies=500, steps=2_000_000)


def core_share(pid, seconds):
    before = cpu_seconds(pid)
    time.sleep(seconds)
    return (cpu_seconds(pid) - before) / seconds


def task_of_length(seconds, run, folder):
    """An N-body task that takes about that much of one core's time on this machine."""
    steps, spent = 100, 0.0
    while spent < 1:  # in a shorter trial, the set-up would pass for the cost of the steps
        steps *= 2
        trial = nbody(bodies=1000, steps=steps)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        run(trial.program, *trial.arguments, "--backend", "cpu", "-n", "1", cwd=trial.stage(folder))
        spent = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    return nbody(bodies=1000, steps=int(steps * seconds / spent))


@pytest.mark.parametrize(("name", "plan_class", "threads"), [("nbody", "mt", 4), ("bundle", "", 1)])
def test_an_application_runs_to_success(name, plan_class, threads, client, bin_dir, repository, unbroken):
    shutil.copy(repository / "packaging" / "boinc" / "app_info.xml", client.project)
    for program in ("milkyway_nbody", "milkyway_separation"):
        shutil.copy(bin_dir / program, client.project)
    task = TASKS[name]
    client.give(task, app=f"starstream_{task.application}", plan_class=plan_class)
    client.start("--exit_after_finish")
    assert client.exit_status() == 0
    assert as_standalone(client.results()) == unbroken(task)

    log = client.task_log()
    assert log.startswith(f"<search_application> {task.program} ")
    assert re.search(rf"Running on CPU, \w+, {threads} thread", log)
    assert unbroken(task)["result"].decode() in log
    assert not re.search("warning|error|fail|secret-key|http:", log, re.IGNORECASE)


def test_an_output_cannot_replace_the_file_behind_an_inputs_logical_name(client, bin_dir):
    client.install(bin_dir / "milkyway_nbody")
    client.give(TASKS["nbody"], "-z", str(client.project / "in_data.hist"))
    client.start("--exit_after_finish")
    assert client.exit_status() == 1
    assert "-h and -z both name" in client.task_log()


def test_a_task_cannot_open_the_sandbox(client, bin_dir, tmp_path):
    inputs = TASKS["nbody"].stage(tmp_path / "inputs")
    (inputs / "dwarf.lua").write_text("error('os is ' .. type(os))")
    client.install(bin_dir / "milkyway_nbody")
    client.give(TASKS["nbody"], "--lua-debug-libraries", inputs=inputs)
    client.start("--exit_after_finish")
    assert client.exit_status() == 13
    assert "os is nil" in client.task_log()


def test_a_bad_command_line_fails_the_task(client, bin_dir):
    client.install(bin_dir / "milkyway_nbody")
    client.give(TASKS["nbody"], "--no-such-flag")
    client.start("--exit_after_finish")
    assert client.exit_status() == 1
    assert "--no-such-flag" in client.task_log()


def test_a_task_survives_suspension_a_restart_and_throttling(client, bin_dir, run, tmp_path):
    # The client acts once a second, so the task gets up to 4 s of work done before the restart.
    task = task_of_length(16, run, tmp_path / "alone")
    client.install(bin_dir / task.program)
    client.give(task)
    client.start()
    with started(bin_dir, task, tmp_path / "alone", "--backend", "cpu", "-n", "1") as standalone:
        wait_for(client.progress, "progress")
        client.order("suspend")
        pid = client.task_pid()
        wait_for(lambda: core_share(pid, 0.3) < 0.02, "suspension")
        assert core_share(pid, 2) < 0.02

        paused = cpu_seconds(pid)
        client.order("resume")
        wait_for(lambda: cpu_seconds(pid) > paused + 0.2, "work after the suspension")
        client.command("--quit")
        client.process.wait(120)
        assert not Path(f"/proc/{pid}").exists() and not (client.slot / "boinc_finish_called").exists()

        client.set_preferences(cpu_usage_limit=50)
        client.start("--exit_after_finish")
        assert client.exit_status() == 0
        assert standalone.wait(300) == 0
    assert as_standalone(client.results()) == task.results(tmp_path / "alone")

    log = client.task_log()
    assert log.count("<search_application>") == log.count("Running on") == log.count("Resuming from") == 1
    assert client.log().count("task_state=SUSPENDED") > 2  # throttling is a suspension each second
    progress = client.progress()
    assert progress == sorted(progress) and progress[0] > 0


def test_progress_keeps_rising(client, bin_dir):
    client.install(bin_dir / ENDLESS.program)
    client.give(ENDLESS)
    client.start()
    wait_for(lambda: len(set(client.progress())) > 3, "four different figures")
    progress = client.progress()
    assert progress == sorted(progress) and progress[0] > 0 and progress[-1] < 1


def test_an_aborted_task_ends_itself(client, bin_dir):
    client.install(bin_dir / ENDLESS.program)
    client.give(ENDLESS)
    client.start()
    wait_for(client.progress, "progress")
    client.order("abort")
    wait_for(lambda: re.search(r"Process for work_0 exited, status 49664\b", client.log()), "exit with 194")


def test_the_preference_offers_the_view_as_the_tasks_graphics(client, bin_dir):
    client.set_project_preferences("<live_view>1</live_view>")
    client.install(bin_dir / ENDLESS.program)
    client.give(ENDLESS)
    client.start()
    wait_for(client.progress, "progress")
    address = wait_for(client.graphics_address, "address")
    assert f"Watch the run at {address}" in client.task_log()
    port = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/", address)[1]

    pid = client.task_pid()
    client.order("suspend")
    wait_for(lambda: core_share(pid, 0.3) < 0.02, "suspension")
    assert '"device":"CPU' in client.exchange(port, "GET /status HTTP/1.0\r\nHost: localhost\r\n\r\n")
    client.command("--quit")
    client.process.wait(120)
    assert not Path(f"/proc/{pid}").exists() and (client.slot / ENDLESS.checkpoint).exists()


def test_a_task_with_a_view_takes_a_free_port_and_waits_for_nobody(client, bin_dir, unbroken):
    task = TASKS["nbody"]
    client.install(bin_dir / task.program, f"<cmdline>--view {RPC_PORT}</cmdline>")  # which the client holds
    client.give(task)
    client.start("--exit_after_finish")
    assert client.exit_status() == 0
    assert as_standalone(client.results()) == unbroken(task)
    assert int(re.search(r"Watch the run at http://127\.0\.0\.1:(\d+)/", client.task_log())[1]) != RPC_PORT


@pytest.mark.parametrize(("name", "assigned"), [("nbody", 1), ("direct", 0)])
def test_the_assigned_gpu_is_used_with_the_volunteers_preferences(name, assigned, client, bin_dir, unbroken):
    task = TASKS[name]
    other = 1 - assigned
    client.set_options(
        f"""<use_all_gpus>1</use_all_gpus><exclude_gpu><url>http://127.0.0.1/</url><type>ATI</type>
        <device_num>{other}</device_num></exclude_gpu>"""
    )
    client.set_project_preferences("<gpu_target_frequency>20</gpu_target_frequency>")
    client.install(
        bin_dir / task.program,
        """<plan_class>opencl_amd</plan_class><avg_ncpus>0.1</avg_ncpus>
        <coproc><type>ATI</type><count>1</count></coproc>""",
    )
    client.give(task, "--device", str(other), "--verbose", plan_class="opencl_amd")
    client.start("--exit_after_finish", gpu_environment=faulty_gpu(bin_dir, count=2, log="opencl.log"))
    assert client.exit_status() == 0
    assert as_standalone(client.results()) == unbroken(task)

    calls = (client.slot / "opencl.log").read_text()
    assert re.findall(r"device \d+", calls) == [f"device {assigned}"] and "launch" in calls
    log = client.task_log()
    assert "Launches aim at 50.0 ms" in log and "Using the CPU" not in log
