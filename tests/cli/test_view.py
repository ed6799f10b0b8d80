"""The program's view, as an HTTP client sees it. tests/browser has the page itself."""

import contextlib
import http.client
import json
import re
import signal
import socket
import struct
from pathlib import Path

import pytest
from boinc_client import wait_for
from tasks import Task, nbody, started

ENDLESS = nbody(bodies=500, steps=2_000_000)
BRIEF = nbody(bodies=100, steps=240)
CPU = ("--backend", "cpu", "-n", "1")


def await_line(process, pattern):
    for line in process.stderr:
        if found := re.search(pattern, line):
            return found
    pytest.fail(f"the program ended without saying {pattern}")


def port_of(process):
    return int(await_line(process, r"^Watch the run at http://127\.0\.0\.1:(\d+)/$")[1])


def ask(port, path, method="GET", **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def status_when(port, condition):
    def status():
        found = json.loads(ask(port, "/status")[1])
        return found if condition(found) else None

    return wait_for(status, "such status")


@pytest.fixture(scope="module")
def served(bin_dir, tmp_path_factory):
    """The port of a finished run, and its folder."""
    folder = BRIEF.stage(tmp_path_factory.mktemp("served"))
    with started(bin_dir, BRIEF, folder, *CPU, "--view") as process:
        port = port_of(process)
        await_line(process, "until you press Ctrl-C")
        yield port, folder


@pytest.fixture
def taken_port():
    """Its holder offers to share it, as another view would under the HTTP library's defaults."""
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as holder:
        yield holder.getsockname()[1]


@pytest.mark.parametrize(("flag", "backend"), [("--view", "cpu"), ("-u", "opencl")])
def test_a_watched_run_writes_the_same_bytes_and_stays_until_ctrl_c(
    flag, backend, bin_dir, tmp_path, unbroken
):
    task = nbody()
    with started(bin_dir, task, task.stage(tmp_path), flag, "--backend", backend) as process:
        port = port_of(process)
        status_when(port, lambda status: status["finished"])
        await_line(process, "until you press Ctrl-C")
        assert task.results(tmp_path) == unbroken(task)
        assert not (tmp_path / task.checkpoint).exists()
        assert ask(port, "/")[0] == 200
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 0


def test_the_status_and_the_frames_are_the_runs(served):
    port, folder = served
    status = status_when(port, lambda status: status["finished"])
    reported = re.search(r"<search_likelihood>(.*)<", (folder / "result").read_text())[1]
    assert status["likelihood"] == pytest.approx(float(reported), abs=1e-12)
    assert status["progress"] == 1 and status["stepsPerSecond"] > 0 and status["device"].startswith("CPU")

    scene = json.loads(ask(port, f"/{status['film']}/scene")[1])
    assert (scene["title"], scene["detail"].split()) == ("dwarf.lua", ["100", "240"])
    assert (scene["bodies"], scene["stars"]) == (100, 75)
    frame = ask(port, f"/{status['film']}/0")[1]
    centre = struct.unpack_from("<3d", frame)
    for offset in struct.iter_unpack("<6e", frame[48:]):  # dwarf.lua draws them in this cube
        assert [centre[k] + offset[k] for k in range(3)] == pytest.approx([-14, -9, 12], abs=0.401)
    assert len(frame) == 48 + 12 * 100


def test_a_brief_run_gets_all_its_frames_once_someone_looks(served):
    assert status_when(served[0], lambda status: len(status["frames"]) > 240)["frames"][-1] >= 240


def test_it_is_read_only_local_and_serves_no_file(served):
    port, _ = served
    assert ask(port, "/status", Host=f"localhost:{port}")[0] == 200
    for host in ("site.test", f"site.test:{port}", f"127.0.0.1.site.test:{port}", ""):
        for path in ("/", "/status"):
            assert ask(port, path, Host=host)[0] == 403
    for method in ("POST", "PUT", "DELETE", "PATCH", "OPTIONS"):
        assert ask(port, "/status", method)[0] == 405
    for path in (
        "/dwarf.lua",
        "/out.txt",
        "/../dwarf.lua",
        "/%2e%2e/result",
        "/index.html",
        "/1/0",
        "/1/scene",
    ):
        assert ask(port, path)[0] == 404

    tables = [table for table in (Path("/proc/net/tcp"), Path("/proc/net/tcp6")) if table.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    listening = [row[1] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"]
    assert listening == [f"0100007F:{port:04X}"]


def test_the_page_names_nothing_outside_itself(served):
    page = ask(served[0], "/")[1].decode()
    assert "default-src 'none'" in page
    assert not re.search(r"https?:|\bsrc=|@import|url\(|^import ", page, re.MULTILINE)


def test_a_request_without_an_end_is_cut_off(served):
    with socket.create_connection(("127.0.0.1", served[0]), timeout=120) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\nName: ")
        with pytest.raises(ConnectionError):
            for _ in range(1000):
                connection.sendall(b"x" * 100_000)
    assert ask(served[0], "/status")[0] == 200


def test_stuck_browsers_hold_up_neither_the_run_nor_its_end(bin_dir, tmp_path):
    with (
        started(bin_dir, ENDLESS, ENDLESS.stage(tmp_path), *CPU, "--view", "0") as process,
        contextlib.ExitStack() as connections,
    ):
        port = port_of(process)
        stuck = [connections.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(9)]
        for i, connection in enumerate(stuck):  # silent, half-way, and never reading
            connection.sendall([b"", b"GET /sta", b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"][i % 3])
        stuck[-1].setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        stuck[-1].close()  # with a reset

        first = status_when(port, lambda status: status["step"] > 0)
        status_when(port, lambda status: status["frames"][-1] > first["step"] and status["likelihood"])
        process.send_signal(signal.SIGINT)
        await_line(process, "Stopped at")
        assert process.wait(120) == 128 + signal.SIGINT


def test_a_port_in_use_is_refused_before_any_work(run, tmp_path, taken_port):
    done = run(BRIEF.program, *BRIEF.arguments, "--view", taken_port, status=1, cwd=BRIEF.stage(tmp_path))
    assert f"port {taken_port} of 127.0.0.1, which is already in use" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(BRIEF.inputs)


def test_a_port_is_a_whole_number_in_range(run):
    for words in (["--view", "65536"], ["--view=x"]):
        assert "--view: " in run("milkyway_nbody", "-f", "none", *words, status=1).stderr


def test_the_originals_flag_takes_no_port_and_needs_no_result(bin_dir, tmp_path):
    task = Task("nbody", ("-f", "dwarf.lua", "-u", "30", "4"), ("dwarf.lua",), ())
    with started(bin_dir, task, task.stage(tmp_path), *CPU) as process:
        port = port_of(process)
        status = status_when(port, lambda status: status["finished"])
        assert json.loads(ask(port, f"/{status['film']}/scene")[1])["bodies"] == 30


def test_a_bundle_shows_its_runs_in_turn_and_ranks_them(bin_dir, tmp_path, run):
    flags = ("-f", "dwarf.lua", "-h", "data.hist", "--seed", "7", "--bundle", "runs", "--report", "report")
    task = Task("nbody", (*flags, *CPU), ("dwarf.lua", "data.hist"), ("report",))
    runs = [[100, 24], ["many", 24], [80, 12]]
    (task.stage(tmp_path) / "runs").write_text(
        "".join(json.dumps({"arguments": each}) + "\n" for each in runs)
    )
    run(task.program, *task.arguments)
    unwatched = task.results(tmp_path)
    (tmp_path / "report").unlink()

    with started(bin_dir, task, tmp_path, "--view") as process:
        port = port_of(process)
        await_line(process, "until you press Ctrl-C")
        status = status_when(port, lambda status: status["finished"])
        scene = json.loads(ask(port, f"/{status['film']}/scene")[1])
    assert task.results(tmp_path) == unwatched
    assert (scene["title"], scene["bodies"]) == ("dwarf.lua, run 3 of 3", 80)
    lines = [json.loads(line) for line in unwatched["report"].splitlines()][-3:]
    best = sorted(
        ({"run": i + 1, "likelihood": lines[i]["likelihood"]} for i in (0, 2)),
        key=lambda run: -run["likelihood"],
    )
    assert status["bundle"] == {"runs": 3, "done": 3, "failed": 1, "best": best}
