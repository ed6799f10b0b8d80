"""Devices that lack something, drivers that hide others, and BOINC tasks whose GPU fails."""

import re

import pinned_bits
import pytest
from boinc_client import as_standalone, wait_for
from faulty_opencl import faulty_gpu
from setups import INTEL, assert_stepping_tests_pass, assert_stored_digests
from tasks import TASKS, nbody

NBODY = TASKS["nbody"]
ON_AN_AMD_GPU = """<plan_class>opencl_amd</plan_class><avg_ncpus>0.1</avg_ncpus>
    <coproc><type>ATI</type><count>1</count></coproc>"""


def test_a_device_without_doubles_gives_every_nbody_digest(bin_dir, monkeypatch):
    cases = [case for case in pinned_bits.CASES if not case.startswith("separation")]
    assert_stored_digests(bin_dir, monkeypatch, faulty_gpu(bin_dir, no_fp64=1), cases)


def test_a_device_that_flushes_subnormals_gives_the_same_bits(bin_dir, monkeypatch):
    # OpenEngine.AGpuThatFlushesSubnormalsIsOpenedAndDoesFlush shows that this one does.
    environment = faulty_gpu(bin_dir, flush=1)
    assert_stepping_tests_pass(bin_dir, environment, "SameBits.With*", "Underflow.Wild*")
    assert_stored_digests(bin_dir, monkeypatch, environment, ["dwarf", "orphan_live_core"])


def two_drivers(bin_dir, folder, **faults):
    """Intel's runtime and PoCL as two drivers of one card, of which the first listed is faulty."""
    folder.mkdir()
    (folder / "intel.icd").write_text(INTEL["OCL_ICD_VENDORS"] + "\n")
    (folder / "pocl.icd").write_text("libpocl.so.2\n")
    return {**faulty_gpu(bin_dir, first_only=1, **faults), "OCL_ICD_VENDORS": str(folder)}


@pytest.mark.parametrize(
    ("fault", "cause"), [("wrong_after", "self-test"), ("build_after", "injected build failure")]
)
def test_a_driver_that_fails_gives_way_to_the_cards_other(fault, cause, client, bin_dir, tmp_path, unbroken):
    client.install(bin_dir / NBODY.program, ON_AN_AMD_GPU)
    client.give(NBODY, plan_class="opencl_amd")
    client.set_options("<use_all_gpus>1</use_all_gpus><ignore_ati_dev>1</ignore_ati_dev>")
    client.start("--exit_after_finish", gpu_environment=two_drivers(bin_dir, tmp_path / "icd", **{fault: 0}))
    assert client.exit_status() == 0
    log = client.task_log()
    assert re.search(rf"Trying OpenCL platform 1 .*platform 0 .*{cause}", log, re.DOTALL)
    assert "Running on OpenCL platform 1" in log and "Using the CPU" not in log
    assert as_standalone(client.results()) == unbroken(NBODY)


def start_on_a_broken_gpu(client, bin_dir, task, *flags):
    client.install(bin_dir / task.program, ON_AN_AMD_GPU)
    client.give(task, plan_class="opencl_amd")
    client.start(*flags, gpu_environment=faulty_gpu(bin_dir, build_after=0))


def test_a_short_task_finishes_on_the_cpu(client, bin_dir, unbroken):
    start_on_a_broken_gpu(client, bin_dir, NBODY, "--exit_after_finish")
    assert client.exit_status() == 0
    assert "Using the CPU" in client.task_log() and "Postponed" not in client.task_log()
    assert as_standalone(client.results()) == unbroken(NBODY)


def test_a_long_task_gives_the_gpu_back_and_at_last_fails(client, bin_dir):
    # Weeks of work for a core.
    start_on_a_broken_gpu(client, bin_dir, nbody(bodies=20_000, steps=200_000_000))
    wait_for(lambda: "postponed for 600 seconds: Starstream cannot use the GPU" in client.log(), "notice")
    assert (client.slot / NBODY.checkpoint).exists() and not (client.slot / "boinc_finish_called").exists()
    client.command("--quit")
    client.process.wait(120)

    # A client that starts again does not wait out the postponement.
    count = client.slot / "starstream_postponed"
    assert count.read_text() == "1\n"
    count.write_text("3\n")
    client.start("--exit_after_finish", gpu_environment=faulty_gpu(bin_dir, build_after=0))
    assert client.exit_status() == 7
    assert re.search("Postponed.*Resuming from.*still cannot be used", client.task_log(), re.DOTALL)
