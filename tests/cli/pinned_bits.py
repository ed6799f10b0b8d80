"""Short runs of both jobs, and the digests of their outputs that hold an arithmetic version to its bits.

After a change that moves bits on purpose, this renews digests/arithmetic-VERSION.txt:

    python3 tests/cli/pinned_bits.py build/bin
"""

import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DIGESTS = Path(__file__).resolve().parent / "digests"
WORKUNITS = DIGESTS.parents[2] / "workunits"
RELEASED = "# released"

DWARF = "-np 7 -p 0.1 1.0 0.2 0.2 12.0 0.2 600"
SCORED = "-h data -z histogram -o bodies --result tags"
STRIPE = "separation -f -a coarse_stripe.lua -s mock_stripe_stars.txt --result tags"
LIVE_CORE = "-np 15 -p 0.3 1 0.39 0.21 1.75 0.042 46.1 15.6 -215 114 182 353270 1.21 2.88 1100"
GENERATORS = {
    "1.93": ["sphere", "isotropic", "plummer", "general_hernquist", "nfw", "cored"],
    "1.96": ["cored", "tapered", "king"],
    "1.97": ["plummer", "general_hernquist", "tapered", "einasto"],
}
GALAXIES = {
    "logarithmic": "hernquist miyamotoNagai orbitingBar logarithmic 1",
    "triaxial": "plummer freeman none triaxial 2",
    "nfw": "hernquist doubleExponential sech2Exponential nfw 3",
    **{
        halo: f"hernquist exponential none {halo} 1"
        for halo in [
            "nfwmass",
            "sphericalnfwerkal",
            "hernquist",
            "plummer",
            "wilkinsonEvans",
            "allenSantillan",
            "ninkovic",
            "caustic",
        ]
    },
}

# Each case is a list of commands. Its outputs are the files that they make, and what they print.
CASES = {
    "dwarf": [
        f"nbody -f dwarf_lmc.lua --seed 2 -z data {DWARF}",
        f"nbody -f dwarf_lmc.lua --seed 1 {SCORED} {DWARF}",
        "nbody -h data -A histogram --result match",
    ],
    **{
        name: [
            f"nbody -f {name}.lua --seed 1 --draw 1 -z data {arguments}",
            f"nbody -f {name}.lua --seed 1 {SCORED} {arguments}",
        ]
        for name, arguments in {"orphan_live": DWARF, "orphan_live_core": LIVE_CORE}.items()
    },
    **{
        f"galaxy-{name}": [f"nbody -f galaxies.lua --seed 1 -o bodies {parts}"]
        for name, parts in GALAXIES.items()
    },
    "direct-sum": ["nbody -f from_file.lua --seed 1 -o bodies figure_eight.bodies"],
    "lua-potential": ["nbody -f lua_potential.lua --seed 1 -o bodies"],
    "functions": ["nbody -f functions.lua --seed 1 -o bodies"],
    "text": ["nbody -f text.lua --lua-debug-libraries --seed 1 -o bodies"],
    **{
        f"generator-{name}-{level}": [f"nbody -f generators.lua --seed 1 -o bodies {level} {name}"]
        for level, names in GENERATORS.items()
        for name in names
    },
    "separation-fast": [f"{STRIPE} -o members --seed 1"],
    "separation-direct": [f"{STRIPE} --integral direct"],
    "separation-mock": ["separation -f -a coarse_stripe.lua --mock 300 --seed 1 -o stars"],
}


def stage(folder):
    for source in [*WORKUNITS.iterdir(), *DIGESTS.glob("*.lua")]:
        shutil.copy(source, folder)
    coarse = "for _, a in ipairs(area) do a.r_steps, a.mu_steps, a.nu_steps = 14, 16, 8 end\n"
    (folder / "coarse_stripe.lua").write_text((folder / "mock_stripe.lua").read_text() + coarse)


def measure(bin_dir, case, *flags):
    """{"CASE/FILE": SHA-256} for the outputs of a case."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        stage(folder)
        inputs = set(folder.iterdir())
        printed = b""
        for command in CASES[case]:
            application, *words = command.split()
            done = subprocess.run(
                [bin_dir / "starstream", application, *flags, *words],
                cwd=folder,
                capture_output=True,
                check=False,
            )
            assert done.returncode == 0, done.stderr.decode()
            printed += done.stdout
        outputs = {path.name: path.read_bytes() for path in set(folder.iterdir()) - inputs}
    if printed:
        outputs["stdout"] = printed
    return {f"{case}/{name}": hashlib.sha256(data).hexdigest() for name, data in sorted(outputs.items())}


def digest_file(bin_dir):
    version = subprocess.check_output([bin_dir / "starstream", "--version"], text=True)
    return DIGESTS / f"arithmetic-{re.search(r'arithmetic[a-z ]*([0-9]+)', version, re.IGNORECASE)[1]}.txt"


def stored(bin_dir):
    lines = digest_file(bin_dir).read_text().splitlines()
    return {name: digest for digest, name in (line.split() for line in lines if not line.startswith("#"))}


def renew(bin_dir):
    """A released version may gain cases, but none of its digests may change."""
    path = digest_file(bin_dir)
    fresh = {}
    for case in CASES:
        fresh |= measure(bin_dir, case, "--backend", "cpu")
    released = path.exists() and RELEASED in path.read_text().splitlines()
    if released and (moved := [name for name, old in stored(bin_dir).items() if fresh.get(name) != old]):
        sys.exit(f"{path.stem} is released, and {', '.join(moved)} changed: raise common/arithmetic.hpp")
    lines = [RELEASED] * released + [f"{digest}  {name}" for name, digest in fresh.items()]
    path.write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    renew(Path(sys.argv[1]).resolve())
