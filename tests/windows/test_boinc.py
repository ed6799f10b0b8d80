"""Both applications under a stand-in for the Windows client."""

import json
import re
import time
import urllib.request

import pytest
from boinc_client import wait_for
from stand_in import StandIn
from tasks import TASKS, nbody

ENDLESS = nbody(bodies=500, steps=2_000_000)
IDLE_CLASS, BELOW_NORMAL_CLASS, NORMAL_CLASS = 0x40, 0x4000, 0x20


@pytest.fixture
def client(tree, tmp_path):
    stand_in = StandIn(tree, tmp_path / "Données de BOINC")
    yield stand_in
    stand_in.close()


def core_share(client, seconds):
    before = client.number("user_ticks")
    time.sleep(seconds)
    return (client.number("user_ticks") - before) * 1e-7 / seconds


def assert_left_for_a_restart(client):
    assert client.exit_code() == 0
    assert (client.slot / ENDLESS.checkpoint).exists() and not (client.slot / "boinc_finish_called").exists()


@pytest.mark.parametrize("name", ["nbody", "bundle"])
def test_an_application_runs_to_success(name, client, on_linux):
    task = TASKS[name]
    client.start(task)
    assert client.exit_code() == 0
    assert (client.slot / "boinc_finish_called").read_text() == "0\n"
    results = {
        name: re.sub(rb"</?(bodies|histogram)>\n", b"", text)
        for name, text in task.results(client.project).items()
    }
    assert results == on_linux(task)
    log = client.log()
    assert re.match(rf"<search_application> {task.program} \S+ Windows x86_64", log)
    assert results["result"].decode() in log and re.search(r"Running on CPU, \w+, 2 threads", log)


def test_a_task_is_suspended_resumed_stopped_and_restarted(client):
    client.start(ENDLESS)
    client.wait_for_progress()
    client.order("send <suspend/>")
    wait_for(lambda: core_share(client, 0.3) < 0.02, "suspension")
    assert core_share(client, 2) < 0.02
    paused = client.number("fraction_done")
    client.order("send <resume/>")
    client.wait_for_progress(beyond=paused)
    client.order("send <quit/>")
    assert_left_for_a_restart(client)

    stopped = client.number("fraction_done")
    client.start(ENDLESS)
    client.wait_for_progress(beyond=stopped)
    client.order("send <abort/>")
    assert client.exit_code() == 194
    log = client.log()
    assert log.count("<search_application>") == log.count("Running on") == log.count("Resuming from") == 1


def test_a_task_saves_and_ends_when_its_client_is_gone(client, tree, tmp_path):
    """An old client is known by its heartbeat, and a new one by its process."""
    watched, other = StandIn(tree, tmp_path / "watched"), StandIn(tree, tmp_path / "other")
    try:
        client.start(ENDLESS, "-n", "1")
        watched.start(
            ENDLESS, "-n", "1", init_data=f"<client_pid>{other.number('client_pid'):.0f}</client_pid>"
        )
        for each in (client, watched):
            each.wait_for_progress()
            each.order("send <suspend/>")
        client.order("stop_heartbeat")
        other.close()
        for each, message in ((watched, "no longer exists"), (client, "No heartbeat")):
            assert_left_for_a_restart(each)
            assert message in each.log()
    finally:
        watched.close()


@pytest.mark.parametrize(
    ("flags", "preferences", "expected"),
    [
        ((), "", IDLE_CLASS),
        (("--process-priority", "2"), "", NORMAL_CLASS),
        ((), "<gpu_process_priority>1</gpu_process_priority>", BELOW_NORMAL_CLASS),
    ],
)
def test_the_priority_is_the_clients_unless_a_gpu_task_is_given_another(flags, preferences, expected, client):
    gpu = "<gpu_type>ATI</gpu_type><gpu_device_num>0</gpu_device_num>" if flags or preferences else ""
    client.start(
        ENDLESS, *flags, init_data=f"{gpu}<project_preferences>\n{preferences}\n</project_preferences>"
    )
    client.wait_for_progress()
    assert (client.number("priority"), client.number("thread_priority")) == (expected, 0)


def test_the_preference_offers_the_view_as_the_tasks_graphics(client):
    client.start(ENDLESS, init_data="<project_preferences>\n<live_view>1</live_view>\n</project_preferences>")
    address = wait_for(lambda: client.order().get("web_graphics_url"), "address")
    client.wait_for_progress()
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert b"<canvas" in browser.open(address, timeout=60).read()
    assert json.load(browser.open(f"{address}status", timeout=60))["device"].startswith("CPU")
    client.order("send <quit/>")
    assert_left_for_a_restart(client)
