"""A project's hosts: Debian's real client, and made-up ones that speak the scheduler's protocol."""

import contextlib
import hashlib
import os
import re
import signal
import subprocess
import urllib.request
from typing import NamedTuple

from project import CACHE, HOST, URL, listens, run, wait_for

PROGRAMS = CACHE / "client" / "usr" / "bin"

LINUX = ("x86_64-pc-linux-gnu", "Linux Debian", "Debian [6.1.0|libc {}]")
WINDOWS = ("windows_x86_64", "Microsoft Windows 11", "Professional x64 Edition, (10.00.22631.00)")
NVIDIA = """<coprocs><coproc_cuda><count>1</count><name>GeForce</name><have_cuda>1</have_cuda>
    <req_secs>1e5</req_secs><req_instances>1</req_instances><peak_flops>1e13</peak_flops>
    <cudaVersion>13000</cudaVersion><drvVersion>58000</drvVersion><totalGlobalMem>8e9</totalGlobalMem>
    <available_ram>8e9</available_ram><major>8</major><minor>6</minor></coproc_cuda></coprocs>"""
INTEL_WITHOUT_DOUBLES = """<coprocs><coproc_intel_gpu><count>1</count>
    <name>Arc</name><have_opencl>1</have_opencl>
    <req_secs>1e5</req_secs><req_instances>1</req_instances><peak_flops>1e13</peak_flops>
    <available_ram>8e9</available_ram><coproc_opencl><name>Arc</name><double_fp_config>0</double_fp_config>
    <global_mem_size>8000000000</global_mem_size><opencl_device_version>OpenCL 3.0</opencl_device_version>
    <opencl_driver_version>23.1</opencl_driver_version></coproc_opencl></coproc_intel_gpu></coprocs>"""


def in_lines(xml):
    """Parts of BOINC read one element a line."""
    return re.sub(r">\s*<", ">\n<", xml.strip()) + "\n"


def elements(xml, name):
    return [text.strip() for text in re.findall(rf"<{name}>(.*?)</{name}>", xml, re.DOTALL)]


class Client:
    def __init__(self, project, name, cores, port):
        self.folder = project.folder / name
        self.port = port
        self.folder.mkdir()
        urls = ("client_version_check_url", "client_download_url", "network_test_url")
        files = {
            "cc_config.xml": f"""<cc_config><options><no_info_fetch/><dont_contact_ref_site/>
                <skip_cpu_benchmarks/><allow_multiple_clients/><no_priority_change/>
                <report_results_immediately/><no_gpus/><ncpus>{cores}</ncpus></options></cc_config>""",
            "nvc_config.xml": f"<nvc_config>{''.join(f'<{u}>{URL}</{u}>' for u in urls)}</nvc_config>",
            "global_prefs_override.xml": """<global_preferences><run_on_batteries>1</run_on_batteries>
                <run_if_user_active>1</run_if_user_active><suspend_cpu_usage>0</suspend_cpu_usage>
                <disk_min_free_gb>0</disk_min_free_gb><disk_max_used_pct>100</disk_max_used_pct>
                </global_preferences>""",
            "account_127.0.0.1_8080_test.xml": f"""<account><master_url>{URL}</master_url>
                <authenticator>{project.add_account(name)}</authenticator></account>""",
            "gui_rpc_auth.cfg": "test",
        }
        for file, text in files.items():
            (self.folder / file).write_text(in_lines(text))
        self.log = project.folder / f"{name}.log"
        self.process = None
        self.cores = cores
        # Separation has no class for threads, but a volunteer may grant some.
        self._configure([("separation", "cpu")], f"<avg_ncpus>{cores}</avg_ncpus>")

    def _configure(self, versions, settings):
        entries = "".join(
            f"""<app_version><app_name>starstream_{app}</app_name><plan_class>{plan_class}</plan_class>
            {settings}</app_version>"""
            for app, plan_class in versions
        )
        path = self.folder / "projects" / "127.0.0.1_8080_test" / "app_config.xml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(in_lines(f"<app_config>{entries}</app_config>"))

    def run_tasks_side_by_side(self):
        """From its next start. A short task is mostly the client's pauses, which then overlap."""
        settings = f"<avg_ncpus>0.1</avg_ncpus><cmdline>--nthreads {self.cores}</cmdline>"
        self._configure([("nbody", "cpu"), ("nbody", "mt"), ("separation", "cpu")], settings)

    def start(self):
        command = [PROGRAMS / "boinc", "--dir", ".", "--gui_rpc_port", str(self.port)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
            )
        wait_for(lambda: listens(self.port), "client")

    def kill(self):
        """With its tasks, as a loss of power does."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.process = None

    def command(self, *words):
        address = ("--host", f"127.0.0.1:{self.port}", "--passwd", "test")
        return run(PROGRAMS / "boinccmd", *address, *words, cwd=self.folder, status=None).stdout

    def update(self):
        """A client that was given nothing would not ask again for minutes."""
        if self.process:
            self.command("--project", URL, "update")


class Task(NamedTuple):
    name: str
    workunit: str
    plan_class: str
    urls: list[str]
    """Of the workunit's files."""
    certificate: str


class MadeUpHost:
    def __init__(self, project, name, system=LINUX, glibc="2.36", cores=1, gpus=""):
        self.key = project.add_account(name)
        self.platform, os_name, os_version = system
        self.description = f"""<host_info><host_cpid>{hashlib.md5(name.encode()).hexdigest()}</host_cpid>
            <os_name>{os_name}</os_name><os_version>{os_version.format(glibc)}</os_version>
            <p_ncpus>{cores}</p_ncpus><p_fpops>4e9</p_fpops><p_iops>4e9</p_iops><m_nbytes>16e9</m_nbytes>
            <d_total>1e12</d_total><d_free>1e12</d_free></host_info>{gpus}"""
        self.wants_cpu = not gpus
        self.id = self.calls = 0
        self.reply = ""

    def call(self, done=(), seconds=1e-3):
        """Reports tasks, and returns new ones for about so many seconds: by default just one."""
        self.calls += 1
        reports = "".join(
            f"""<result><name>{task.name}</name><state>5</state><exit_status>0</exit_status>
            <final_cpu_time>100</final_cpu_time><final_elapsed_time>100</final_elapsed_time></result>"""
            for task in done
        )
        request = f"""<scheduler_request><authenticator>{self.key}</authenticator><hostid>{self.id}</hostid>
            <client_cap_plan_class>1</client_cap_plan_class>
            <rpc_seqno>{self.calls}</rpc_seqno><platform_name>{self.platform}</platform_name>
            <core_client_major_version>8</core_client_major_version>
            <core_client_minor_version>0</core_client_minor_version>
            <core_client_release>4</core_client_release>
            <work_req_seconds>{seconds}</work_req_seconds>
            <cpu_req_secs>{seconds * self.wants_cpu}</cpu_req_secs>
            {self.description}{reports}</scheduler_request>"""
        self.reply = reply = post("cgi", in_lines(request).encode())
        self.id = int(next(iter(elements(reply, "hostid")), self.id))
        files = {elements(info, "name")[0]: info for info in elements(reply, "file_info")}
        workunits = {elements(each, "name")[0]: each for each in elements(reply, "workunit")}
        tasks = []
        for result in elements(reply, "result"):
            [name], [workunit], [output] = (elements(result, tag) for tag in ("name", "wu_name", "file_name"))
            urls = [elements(files[file], "url")[0] for file in elements(workunits[workunit], "file_name")]
            tasks.append(Task(name, workunit, "".join(elements(result, "plan_class")), urls, files[output]))
        return tasks

    def upload(self, task, content):
        """Returns whether the server took it."""
        head = f"""<data_server_request>\n<file_upload>\n<file_info>\n{task.certificate}\n</file_info>
            <nbytes>{len(content)}</nbytes>\n<offset>0</offset>\n<data>\n"""
        return elements(post("file_upload_handler", head.encode() + content), "status") == ["0"]


def post(program, body):
    with urllib.request.urlopen(f"{HOST}test_cgi/{program}", body, timeout=300) as reply:
        return reply.read().decode()


def download(url):
    assert url.startswith(HOST)
    with urllib.request.urlopen(url, timeout=300) as reply:
        return reply.read()
