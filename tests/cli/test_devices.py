import json
import re

from faulty_opencl import faulty_gpu

POCL_ALONE = {"CUDA_VISIBLE_DEVICES": "", "OCL_ICD_VENDORS": "pocl.icd"}


def rows(text):
    return set(re.findall(r"^ +(\S.*?)  +\S", text, re.MULTILINE))


def test_lists_the_cpu_cuda_and_each_platform_with_its_devices(run):
    done = run("starstream", "devices", env=POCL_ALONE)
    assert done.stderr == ""
    assert re.search(
        r"^CPU: \S.*^CUDA: \S.*^OpenCL platform 0: Portable", done.stdout, re.DOTALL | re.MULTILINE
    )
    assert "yes, with --backend opencl --platform 0 --device 0" in done.stdout
    assert rows(done.stdout) >= {
        *("SIMD", "Vendor", "Version", "Profile", "Type", "Driver", "Compute units", "Global memory"),
        *("Local memory", "Constant memory", "Largest allocation", "Work-group size", "FP64"),
    }


def test_verbose_adds_the_details(run):
    plain = rows(run("starstream", "devices", env=POCL_ALONE).stdout)
    verbose = rows(run("starstream", "devices", "--verbose", env=POCL_ALONE).stdout)
    assert verbose - plain == {
        *("Architecture", "Warp width", "Cache", "Cache line", "Alignment", "Address bits", "Extensions")
    }


def test_json_describes_each_device(run, bin_dir):
    machine = json.loads(run("starstream", "devices", "--json", env=faulty_gpu(bin_dir, count=2)).stdout)
    assert machine["format"] == 1
    assert machine["cpu"]["simd"] == machine["cpu"]["simd_levels"][-1]
    assert machine["cuda"]["devices"] == []
    assert machine["cuda"]["problem"]
    (platform,) = machine["opencl"]["platforms"]
    assert platform["profile"] == "FULL_PROFILE"
    assert [device["index"] for device in platform["devices"]] == [0, 1]
    for device in platform["devices"]:
        assert (device["type"], device["vendor"], device["fp64"]) == ("GPU", "AMD", "cl_khr_fp64")
        assert (device["usable"], device["problem"]) == (True, None)
        assert 0 < device["largest_allocation"] <= device["global_memory"]
        assert "cl_khr_fp64" in device["extensions"]


def test_a_devices_arithmetic_is_left_to_the_self_test(run, bin_dir):
    done = run("starstream", "devices", env=faulty_gpu(bin_dir, no_fp64=1, flush=1))
    assert re.search(r"Usable +yes", done.stdout) and re.search(r"FP64 +no, so", done.stdout)


def test_runs_without_an_opencl_driver_or_a_working_loader(run, tmp_path):
    done = run("starstream", "devices", env={"OCL_ICD_VENDORS": str(tmp_path)})
    assert "OpenCL: no OpenCL driver is installed" in done.stdout
    (tmp_path / "libOpenCL.so.1").touch()
    done = run("starstream", "devices", env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert "OpenCL: no OpenCL loader" in done.stdout


def test_refuses_what_it_does_not_know(run):
    assert "--jsn" in run("starstream", "devices", "--jsn", status="refused").stderr
    assert "gpu" in run("starstream", "devices", "gpu", status="refused").stderr
