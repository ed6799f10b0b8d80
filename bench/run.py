#!/usr/bin/env python3
"""Starstream's benchmark: prints tables, and writes the same figures as JSON. See docs/performance.md."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

import separation
from nbody import PHASES, PRODUCTION_BODIES, PRODUCTION_GYR, SHORT_GYR, Bench, Row, Setting

ROOT = Path(__file__).resolve().parent.parent
QUICK_PARTS = ("steps", "batch", "errors", "threads", "set-up", "memory", "short", "separation")
# These run to the end, and must write the same bytes wherever they run.
WHOLE_PARTS = ("whole", "million", "tracking", "live", "live-core")
BATCH_MEMBERS = 32
LONG_TASKS = ((40.0, PRODUCTION_BODIES), (2.0, 1_000_000))  # Gyr and bodies
Columns = dict[str, Callable[[Row], object]]


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.4g}"


def phase_column(name: str) -> Callable[[Row], object]:
    return lambda row: milliseconds(row["phases"][name])


STEP_COLUMNS: Columns = {
    "setting": lambda row: row["setting"],
    "state": lambda row: row["state"],
    "bodies": lambda row: row["bodies"],
    "members": lambda row: row["members"],
    "window": lambda row: row["window"],
    "step ms": lambda row: milliseconds(row["step_seconds"]),
    **{name: phase_column(name) for name in ("tree", *PHASES)},
    "pairs/body": lambda row: round(row["pairs_per_body"]),
    "ceiling/s": lambda row: f"{row['pair_ceiling']:.2e}",
    "share": lambda row: f"{row['share_of_ceiling']:.0%}",
    "launch ms": lambda row: milliseconds(row["launch_seconds"]),
}


def plain_column(key: str) -> Callable[[Row], object]:
    def cell(row: Row) -> object:
        value = row.get(key, "")
        return f"{value:.4g}" if isinstance(value, float) else value

    return cell


def print_table(title: str, rows: list[Row]) -> None:
    if not rows:
        return
    keys = dict.fromkeys(key for row in rows for key in row)
    columns = STEP_COLUMNS if "phases" in keys else {key.replace("_", " "): plain_column(key) for key in keys}
    lines = [list(columns), *([str(cell(row)) for cell in columns.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(f"\n{title}")
    for line in lines:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip(),
            flush=True,
        )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--build", type=Path, default=ROOT / "build", help="the folder that holds bin/ and bench/")
    add(
        "--workunit",
        type=Path,
        default=ROOT / "bench" / "orphan.lua",
        help="one that takes the same arguments",
    )
    add("--original", type=Path, help="MilkyWay@home's milkyway_nbody, to time in turn with Starstream's")
    add("--baseline", type=Path, help="an earlier release's milkyway_nbody, to time in the same turns")
    add("--data", type=Path, help="the folder of production-stripe.lua and sdss/, in place of a mock stripe")
    add("--backends", nargs="+", default=["cpu"], choices=["cpu", "cuda", "opencl"], help="where to run")
    add(
        "--bodies", nargs="+", type=int, default=[4_000, 40_000, 400_000, 1_000_000], help="the sizes to time"
    )
    add("--threads", type=int, default=2, help="on the CPU")
    add("--scaling", nargs="+", type=int, default=[1, 2], help="the thread counts to compare")
    add("--simd", nargs="+", default=["auto"], help="the CPU's instruction sets to compare")
    add("--repeats", type=int, default=3, help="processes behind each median")
    add(
        "--parts",
        nargs="+",
        default=(*QUICK_PARTS, "whole"),
        choices=(*QUICK_PARTS, "host", *WHOLE_PARTS),
        help="what to measure",
    )
    add("--json", type=Path, default=ROOT / "build" / "bench.json", help="where the figures go")
    return parser.parse_args()


def measurements(options: argparse.Namespace) -> dict[str, Callable[[], list[Row]]]:
    baseline, original = (path and path.resolve() for path in (options.baseline, options.original))
    bench = Bench(options.build.resolve(), options.workunit.resolve(), options.repeats, baseline, original)
    cpus = [Setting("cpu", simd, options.threads) for simd in options.simd]
    gpus = [Setting(backend) for backend in options.backends if backend != "cpu"]
    settings = [*(cpus if "cpu" in options.backends else []), *gpus]
    cases = [*((bodies, 0.0) for bodies in options.bodies), (PRODUCTION_BODIES, 0.95)]
    return {
        "steps": lambda: [bench.step(setting, *case) for setting in settings for case in cases],
        "batch": lambda: [
            bench.step(gpu, PRODUCTION_BODIES, share, BATCH_MEMBERS) for gpu in gpus for share in (0.0, 0.95)
        ],
        "errors": lambda: [bench.errors(settings[-1], *case) for case in cases],
        "threads": lambda: [
            bench.step(Setting(threads=count), PRODUCTION_BODIES) for count in options.scaling
        ],
        "set-up": lambda: [bench.set_up(cpus[0])],
        "memory": lambda: [bench.memory(bodies) for bodies in options.bodies],
        "short": lambda: bench.runs(cpus, SHORT_GYR),
        "whole": lambda: bench.runs(settings, PRODUCTION_GYR),
        "million": lambda: bench.runs(gpus, PRODUCTION_GYR, 1_000_000),
        "host": lambda: [bench.host_share(gpu, *task) for gpu in gpus for task in LONG_TASKS],
        "tracking": lambda: bench.tracking(settings),
        "live": lambda: bench.live(settings, "orphan_live.lua"),
        "live-core": lambda: bench.live(settings, "orphan_live_core.lua"),
        "separation": lambda: separation.measure(
            bench.build / "bin",
            options.data and options.data.resolve(),
            options.backends,
            baseline=baseline and baseline.with_name("milkyway_separation"),
            simd=options.simd,
            threads=options.threads,
        ),
    }


def main() -> int:
    options = parse_options()
    parts = measurements(options)
    results: dict[str, list[Row]] = {}
    status = 0
    for name in options.parts:
        results[name] = parts[name]()
        print_table(name, results[name])
        options.json.write_text(json.dumps(results, indent=1) + "\n")
        ours = [row for row in results[name] if name in WHOLE_PARTS and "baseline" not in row["program"]]
        if len({digest for row in ours for digest in row["digests"]}) > 1:
            print(f"The runs of '{name}' did not all give the same bytes.", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
