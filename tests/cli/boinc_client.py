"""Debian's BOINC client with one task and no server, in a network namespace that has only loopback."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from namespaces import in_namespaces
from tasks import INPUTS

URL = "http://127.0.0.1/"
PASSWORD = "test"
RPC_PORT = 31416  # in the client's own network

# The client ends a message with the byte 3.
EXCHANGE = """
import socket, sys
with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as connection:
    connection.sendall(sys.stdin.buffer.read())
    while (part := connection.recv(65536)) and sys.stdout.buffer.write(part) and not part.endswith(b"\\3"):
        pass
"""

# The client looks for X displays, whose sockets lie in the file system.
ISOLATE = "ip link set lo up && { ! test -d /tmp/.X11-unix || mount -t tmpfs none /tmp/.X11-unix; }"


def find_client(cache):
    """The folder with boinc and boinccmd. To install their package would start a service."""
    if installed := shutil.which("boinc"):
        return Path(installed).parent
    programs = cache / "usr" / "bin"
    if not (programs / "boinccmd").exists():
        cache.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "boinc-client"], cwd=cache, check=True)
        subprocess.run(["dpkg", "-x", next(cache.glob("*.deb")), cache], check=True)
    return programs


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"no {what} within {seconds} s"
        time.sleep(0.05)
    return result


def cpu_seconds(pid):
    """Of all the process's threads, to the nanosecond."""
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def as_standalone(results):
    """Under BOINC the N-body files are enclosed in a tag."""
    return {name: re.sub(rb"</?(bodies|histogram)>\n", b"", text) for name, text in results.items()}


def file_ref(physical, logical):
    return f"<file_ref><file_name>{physical}</file_name><open_name>{logical}</open_name></file_ref>"


def write_xml(path, text):
    """Parts of the client read one element a line."""
    path.write_text(re.sub(r">\s*<", ">\n<", text.strip()) + "\n")


class Client:
    def __init__(self, programs, folder):
        self.programs = programs
        self.folder = folder
        self.project = folder / "projects" / "127.0.0.1"
        self.slot = folder / "slots" / "0"
        self.process = None
        self.task = None
        self.project.mkdir(parents=True)
        (folder / "gui_rpc_auth.cfg").write_text(PASSWORD)
        self.set_options()
        self.set_preferences()
        self.set_project_preferences()

    def set_options(self, options=""):
        write_xml(
            self.folder / "cc_config.xml",
            f"""<cc_config><log_flags><task_debug/><app_msg_receive/></log_flags><options>
            <no_info_fetch/><dont_contact_ref_site/><skip_cpu_benchmarks/><allow_multiple_clients/>
            <no_priority_change/><ncpus>4</ncpus>{options}</options></cc_config>""",
        )
        urls = ("client_version_check_url", "client_download_url", "network_test_url")
        elements = "".join(f"<{name}>{URL}</{name}>" for name in urls)
        write_xml(self.folder / "nvc_config.xml", f"<nvc_config>{elements}</nvc_config>")

    def set_preferences(self, **changes):
        preferences = {
            "run_on_batteries": 1,
            "run_if_user_active": 1,
            "run_gpu_if_user_active": 1,
            "suspend_cpu_usage": 0,
            "disk_interval": 1,
            "disk_min_free_gb": 0,
            "leave_apps_in_memory": 1,
            **changes,
        }
        elements = "".join(f"<{name}>{value}</{name}>" for name, value in preferences.items())
        write_xml(
            self.folder / "global_prefs_override.xml", f"<global_preferences>{elements}</global_preferences>"
        )

    def set_project_preferences(self, elements=""):
        write_xml(
            self.folder / "account_127.0.0.1.xml",
            f"""<account><master_url>{URL}</master_url><authenticator>secret-key</authenticator>
            <project_preferences><project_specific>{elements}</project_specific></project_preferences>
            </account>""",
        )

    def install(self, program, app_version=""):
        """As an anonymous platform, under a name that says nothing of the application."""
        shutil.copy(program, self.project / "program_1.00")
        write_xml(
            self.project / "app_info.xml",
            f"""<app_info><app><name>app</name></app>
            <file_info><name>program_1.00</name><executable/></file_info>
            <app_version><app_name>app</app_name><version_num>100</version_num>
            <api_version>7.20.5</api_version><flops>1e9</flops>{app_version}
            <file_ref><file_name>program_1.00</file_name><main_program/></file_ref></app_version></app_info>""",
        )

    def give(self, task, *flags, app="app", plan_class="", inputs=INPUTS):
        """No file has its logical name, so each must be resolved."""
        self.task = task
        files = ""
        for name in task.inputs:
            size = shutil.copyfile(inputs / name, self.project / f"in_{name}").stat().st_size
            files += f"<file><name>in_{name}</name><nbytes>{size}</nbytes><status>1</status></file>"
        for name in task.outputs:
            files += f"""<file><name>out_{name}</name><max_nbytes>1e9</max_nbytes>
                <upload_url>{URL}upload</upload_url></file>"""
        write_xml(
            self.folder / "client_state.xml",
            f"""<client_state><project><master_url>{URL}</master_url><dont_request_more_work/></project>
            {files}<workunit><name>work</name><app_name>{app}</app_name><version_num>100</version_num>
            <rsc_fpops_est>1e11</rsc_fpops_est><rsc_fpops_bound>1e18</rsc_fpops_bound>
            <rsc_memory_bound>1e8</rsc_memory_bound><rsc_disk_bound>1e9</rsc_disk_bound>
            <command_line>\n{" ".join((*task.arguments, *flags))}\n</command_line>
            {"".join(file_ref(f"in_{name}", name) for name in task.inputs)}</workunit>
            <result><name>work_0</name><wu_name>work</wu_name><state>2</state>
            <report_deadline>4e9</report_deadline><platform>{os.uname().machine}-pc-linux-gnu</platform>
            <version_num>100</version_num>{f"<plan_class>{plan_class}</plan_class>" if plan_class else ""}
            {"".join(file_ref(f"out_{name}", name) for name in task.outputs)}</result>
            <user_network_request>3</user_network_request></client_state>""",
        )

    def start(self, *flags, gpu_environment=None):
        """The client gets none of this process's proxy or display settings."""
        passed_on = ("PATH", "HOME", "POCL_", "XDG_CACHE", "ASAN_", "UBSAN_", "LSAN_")
        environment = {name: value for name, value in os.environ.items() if name.startswith(passed_on)}
        environment["PATH"] += ":/usr/sbin:/sbin"
        command = [self.programs / "boinc", "--dir", ".", *flags, *([] if gpu_environment else ["--no_gpus"])]
        with (self.folder / "client.log").open("a") as log:
            self.process = subprocess.Popen(
                in_namespaces(ISOLATE, command),
                cwd=self.folder,
                env={**environment, **(gpu_environment or {})},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def beside(self, *words):
        """The command line that runs `words` in the client's network."""
        return [
            "nsenter",
            "--target",
            str(self.process.pid),
            "--user",
            "--net",
            "--preserve-credentials",
            *words,
        ]

    def exchange(self, port, request):
        """Sends text to a port of that network, and returns the answer."""
        command = self.beside(sys.executable, "-c", EXCHANGE, str(port))
        return subprocess.run(
            command, input=request, capture_output=True, text=True, check=True, timeout=120
        ).stdout

    def graphics_address(self):
        """What the Manager's "Show graphics" would open, or None."""
        reply = self.exchange(
            RPC_PORT, "<boinc_gui_rpc_request>\n<get_results/>\n</boinc_gui_rpc_request>\n\3"
        )
        assert "<name>work_0</name>" in reply, reply
        found = re.search("<web_graphics_url>(.*)</web_graphics_url>", reply)
        return found and found[1]

    def command(self, *words):
        boinccmd = [self.programs / "boinccmd", "--host", "127.0.0.1", "--passwd", PASSWORD]
        subprocess.run(self.beside(*boinccmd, *words), cwd=self.folder, check=True, timeout=60)

    def order(self, action):
        self.command("--task", URL, "work_0", action)

    def close(self):
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def log(self):
        return (self.folder / "client.log").read_text(errors="replace")

    def task_log(self):
        return (self.slot / "stderr.txt").read_text()

    def task_pid(self):
        return int(re.findall(r"ACTIVE_TASK::start\(\): forked process: pid (\d+)", self.log())[-1])

    def progress(self):
        """Each figure that the task has reported."""
        return [float(number) for number in re.findall(r"<fraction_done>([^<]+)<", self.log())]

    def exit_status(self):
        """Waits for a client started with --exit_after_finish, and returns what the task reported."""
        self.process.wait(300)
        return int((self.slot / "boinc_finish_called").read_text().split()[0])

    def results(self):
        return {name: (self.project / f"out_{name}").read_bytes() for name in self.task.outputs}
