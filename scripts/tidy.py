"""Runs clang-tidy on the named files, on every core, with the flags of build/ and build/windows/."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"


def compile_commands() -> dict[Path, list[str]]:
    """One command for each file: Linux's if there is one, and of those for each SIMD level, the last."""
    trees = (BUILD / "windows", BUILD)
    entries = [entry for tree in trees for entry in json.loads((tree / "compile_commands.json").read_text())]
    return {Path(entry["file"]).resolve(): shlex.split(entry["command"]) for entry in entries}


def for_clang(command: list[str]) -> list[str]:
    """Without GCC's precompiled header, and without warnings, which the build itself checks."""
    words = list(command)
    for i, word in enumerate(command):
        if word.endswith("cmake_pch.hxx"):
            del words[i - 1 : i + 1]
    if mingw := next((word for word in words if "mingw32-g++" in word), None):
        # clang finds neither the C++ headers of Debian's MinGW, nor a use for the options of its assembler.
        headers = (
            Path(subprocess.check_output([mingw, "-print-file-name=include"], text=True).strip()) / "c++"
        )
        words = [word for word in words if not word.startswith("-Wa,")]
        words += [
            "--target=x86_64-w64-mingw32",
            f"-isystem{headers}",
            f"-isystem{headers}/x86_64-w64-mingw32",
        ]
    return [*words, "-w"]


def main(names: list[str]) -> int:
    commands = compile_commands()
    paths = [Path(name).resolve() for name in names]
    for path in paths:
        if path not in commands:
            print(f"skipped, since this build does not compile it: {os.path.relpath(path)}")
    paths = sorted((path for path in paths if path in commands), key=lambda path: -path.stat().st_size)

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        entries = [
            {"directory": str(BUILD), "file": str(path), "arguments": for_clang(commands[path])}
            for path in paths
        ]
        Path(folder, "compile_commands.json").write_text(json.dumps(entries))

        def is_clean(path: Path) -> bool:
            command = ["clang-tidy", "--quiet", "-p", folder, str(path)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                print(done.stdout or done.stderr, end="", flush=True)
            return done.returncode == 0

        clean = sum(pool.map(is_clean, paths))
    print(f"{clean} of {len(paths)} files are clean")
    return 0 if clean == len(paths) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
