"""Drives client/client.cpp, the stand-in for the Windows BOINC client."""

import re
import shutil
import subprocess
import uuid

from boinc_client import wait_for

STILL_ACTIVE = 259


class StandIn:
    """A slot and a project folder, with the soft links that the client writes."""

    def __init__(self, tree, folder):
        self.tree = tree
        self.slot, self.project = folder / "slots" / "0", folder / "projects" / "a project"
        self.slot.mkdir(parents=True)
        self.project.mkdir(parents=True)
        self.name = f"boinc_{uuid.uuid4().hex}"
        self.process = subprocess.Popen(
            ["wine", tree / "tests" / "stand_in_client.exe", self.name],
            cwd=self.slot,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def order(self, line="look"):
        print(line, file=self.process.stdin, flush=True)
        return dict(re.findall(r"<(\w+)>([^<]*)</", self.process.stdout.readline()))

    def number(self, tag):
        return float(self.order().get(tag, 0))

    def start(self, task, *flags, init_data=""):
        task.stage(self.project)
        for name in task.inputs + task.outputs:
            (self.slot / name).write_text(f"<soft_link>../../projects/a project/{name}</soft_link>\n")
        shutil.copy(self.tree / "bin" / f"{task.program}.exe", self.project)
        (self.slot / "init_data.xml").write_text(
            f"<app_init_data>\n<comm_obj_name>{self.name}</comm_obj_name>\n<ncpus>2</ncpus>\n"
            f"<checkpoint_period>600</checkpoint_period>\n{init_data}\n</app_init_data>\n"
        )
        program = f"..\\..\\projects\\a project\\{task.program}.exe"
        self.order("start " + subprocess.list2cmdline([program, *task.arguments, *flags]))

    def wait_for_progress(self, beyond=0.001):
        wait_for(lambda: self.number("fraction_done") > beyond, "progress")

    def exit_code(self):
        wait_for(lambda: self.number("exit_code") != STILL_ACTIVE, "the task's end")
        return self.number("exit_code")

    def log(self):
        return (self.slot / "stderr.txt").read_bytes().decode()

    def close(self):
        self.process.communicate(timeout=60)
