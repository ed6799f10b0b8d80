"""Environments in which the programs meet a faulty GPU. tests/support/faulty_opencl explains each fault."""


def faulty_gpu(bin_dir, *, count=1, **faults):
    """PoCL as `count` AMD GPUs, and no other GPU: run(..., env=faulty_gpu(bin_dir, lost_after=100)).

    The faults are no_fp64=1, flush=1, build_after=N, wrong_after=N, lost_after=N, first_only=1 and log=PATH.
    """
    layer = bin_dir.parent / "tests" / "libfaulty_opencl.so"
    assert layer.exists(), "build the target faulty_opencl"
    return {
        "CUDA_VISIBLE_DEVICES": "",
        "OCL_ICD_VENDORS": "pocl.icd",
        "OPENCL_LAYERS": str(layer),
        "POCL_DEVICES": " ".join(["pthread"] * count),
        "FAULTY_OPENCL_GPU": "AMD",
        **{f"FAULTY_OPENCL_{name.upper()}": str(value) for name, value in faults.items()},
    }
