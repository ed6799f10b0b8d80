#!/usr/bin/env python3
"""Starstream's benchmark: prints tables, and writes the same figures as JSON. See docs/performance.md."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

import separation
from nbody import PRODUCTION_BODIES, Bench, Row, Setting

ROOT = Path(__file__).resolve().parent.parent
PARTS = ("steps", "threads", "set-up", "memory", "whole", "peers", "separation")
PHASES = ("tree", "forces", "field", "integration")
Columns = dict[str, Callable[[Row], object]]


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.4g}"


def phase_column(name: str) -> Callable[[Row], object]:
    return lambda row: f"{row['phases'][name] * 1e3:.3f}"


STEP_COLUMNS: Columns = {
    "setting": lambda row: row["setting"],
    "state": lambda row: row["state"],
    "bodies": lambda row: row["bodies"],
    "step ms": lambda row: milliseconds(row["step_seconds"]),
    **{name: phase_column(name) for name in PHASES},
    "pairs/body": lambda row: round(row["pairs_per_body"]),
    "ceiling/s": lambda row: f"{row['pair_ceiling']:.2e}",
    "share": lambda row: f"{row['share_of_ceiling']:.0%}",
    "error 50%": lambda row: f"{row['force_error']['median']:.1e}",
    "error 99%": lambda row: f"{row['force_error']['percentile_99']:.1e}",
    "launch ms": lambda row: milliseconds(row["launch_seconds"]) if "launch_seconds" in row else "",
    "host cores": lambda row: f"{row['host_cores']:.2f}",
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
    add("--data", type=Path, help="the folder of production-stripe.lua and sdss/, to time separation")
    add("--backends", nargs="+", default=["cpu"], choices=["cpu", "cuda", "opencl"], help="where to run")
    add(
        "--bodies", nargs="+", type=int, default=[4_000, 40_000, 400_000, 1_000_000], help="the sizes to time"
    )
    add("--threads", type=int, default=2, help="on the CPU")
    add("--scaling", nargs="+", type=int, default=[1, 2], help="the thread counts to compare")
    add("--simd", nargs="+", default=["auto", "avx2"], help="the levels to compare with the peers")
    add("--repeats", type=int, default=3, help="processes behind each median")
    add("--parts", nargs="+", default=PARTS, choices=PARTS, help="what to measure")
    add("--json", type=Path, default=ROOT / "build" / "bench.json", help="where the figures go")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    bench = Bench(options.build.resolve(), options.workunit.resolve(), options.repeats)
    cpu = Setting(threads=options.threads)
    settings = [cpu if backend == "cpu" else Setting(backend) for backend in options.backends]
    cases = [*((bodies, 0.0) for bodies in options.bodies), (PRODUCTION_BODIES, 0.95)]
    parts: dict[str, Callable[[], list[Row]]] = {
        "steps": lambda: [bench.step(setting, *case) for setting in settings for case in cases],
        "threads": lambda: [
            bench.step(Setting(threads=count), PRODUCTION_BODIES) for count in options.scaling
        ],
        "set-up": lambda: [bench.set_up(cpu)],
        "memory": lambda: [bench.memory(bodies) for bodies in options.bodies],
        "whole": lambda: [bench.whole_run(setting) for setting in settings],
    }
    if options.original or options.baseline:
        parts["peers"] = lambda: bench.against(options.original, options.baseline, settings, options.simd)
    if options.data:
        parts["separation"] = lambda: separation.measure(
            bench.build / "bin", options.data.resolve(), options.backends
        )

    results: dict[str, list[Row]] = {}
    for name in (name for name in options.parts if name in parts):
        results[name] = parts[name]()
        print_table(name, results[name])
        options.json.write_text(json.dumps(results, indent=1) + "\n")
    if len({digest for row in results.get("whole", []) for digest in row["digests"]}) > 1:
        print("The whole runs did not all give the same bytes.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
