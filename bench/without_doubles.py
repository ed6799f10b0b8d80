#!/usr/bin/env python3
"""N-body on a GPU whose double precision is hidden, against two CPU cores. See docs/performance.md."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from nbody import PRODUCTION_BODIES, PRODUCTION_GYR, Bench, Setting

ROOT = Path(__file__).resolve().parent.parent


def hide_doubles(build: Path) -> None:
    layer = build / "tests" / "libfaulty_opencl.so"
    os.environ.update(OPENCL_LAYERS=str(layer), FAULTY_OPENCL_NO_FP64="1")
    machine = json.loads(subprocess.check_output([build / "bin" / "starstream", "devices", "--json"]))
    devices = [device for platform in machine["opencl"]["platforms"] for device in platform["devices"]]
    if not devices:
        sys.exit("there is no OpenCL device")
    if any(device["fp64"] for device in devices):
        sys.exit(f"{layer} was not loaded. It needs scripts/test, and a libOpenCL.so.1 such as ocl-icd 2.3's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a tree with the tests built")
    parser.add_argument(
        "--gyr", type=float, default=PRODUCTION_GYR, help="the length of the runs; 0 for none"
    )
    parser.add_argument("--threads", type=int, nargs="+", default=[2, 1], help="the host's, beside the GPU")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    bench = Bench(options.build.resolve(), ROOT / "bench" / "orphan.lua", options.repeats)
    hide_doubles(bench.build)

    settings = [Setting("opencl", threads=threads) for threads in options.threads]
    for setting in settings:  # which also lets the driver cache its kernels
        row = bench.probe(setting, PRODUCTION_BODIES, 0, 24)
        phases = ", ".join(f"{name} {seconds * 1e6:.0f}" for name, seconds in row["phases"].items())
        print(f"{row['device']}, {setting.threads} threads: {row['step_seconds'] * 1e6:.0f} µs a step")
        print(f"  {phases}")
    if options.gyr == 0:
        return

    [cpu] = bench.runs([Setting(threads=2)], options.gyr)
    print(f"the CPU alone, 2 threads: {cpu['process_seconds']:.2f} s")
    for setting in settings:
        [gpu] = bench.runs([setting], options.gyr)
        gain = cpu["process_seconds"] / gpu["process_seconds"]
        print(
            f"the GPU and {setting.threads} threads: {gpu['process_seconds']:.2f} s, {gain:.1f} times as fast"
        )
        if gpu["digests"] != cpu["digests"]:
            sys.exit("the GPU and the CPU wrote different bytes")


if __name__ == "__main__":
    main()
