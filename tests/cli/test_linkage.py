"""What the programs take from the host, read from their symbol tables."""

import re
import subprocess

import pytest

PROGRAMS = ["starstream", "milkyway_nbody", "milkyway_separation"]

# The maths library's functions whose every bit IEEE 754 or C fixes, and its floating-point environment.
EXACT = re.compile(
    r"(ceil|copysign|fabs|floor|fma|fmod|frexp|ilogb|ldexp|logb|modf|nearbyint|nextafter|remainder"
    r"|l{0,2}rint|l{0,2}round|scalbl?n|sqrt|trunc)f?"
    r"|fe(get|set)(env|round)"
)


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def symbols(path, *options):
    return {
        line.split()[0].split("@")[0] for line in output("nm", "--portability", *options, path).splitlines()
    }


@pytest.mark.parametrize("program", PROGRAMS)
def test_no_inexact_function_is_imported_from_the_maths_library(bin_dir, program):
    (libm,) = re.findall(r"libm\.so\.6 => (\S+)", output("ldd", bin_dir / program))
    maths = symbols(libm, "--dynamic", "--defined-only")
    imported = symbols(bin_dir / program, "--dynamic", "--undefined-only")
    assert {"exp", "pow"} <= maths
    assert "dlopen" in imported
    assert sorted(name for name in imported & maths if not EXACT.fullmatch(name)) == []


@pytest.mark.parametrize("program", PROGRAMS)
def test_no_gpu_library_is_needed_to_start(bin_dir, program):
    libraries = output("ldd", bin_dir / program)
    assert "libc.so" in libraries
    assert not re.search(r"lib(OpenCL|cuda|nvidia|boinc_opencl)", libraries)


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_host_that_the_plan_classes_admit_has_every_symbol(bin_dir, program):
    """The oldest is Red Hat 9, with glibc 2.34 and GCC 11's libstdc++."""
    if output("getconf", "GNU_LIBC_VERSION").split()[1] != "2.36":
        pytest.skip("releases are made on Debian 12")
    needs = output("objdump", "--private-headers", bin_dir / program)
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs))) <= 34
    assert max(map(int, re.findall(r"GLIBCXX_3\.4\.(\d+)", needs))) <= 29


def test_no_vector_code_can_be_linked_in_place_of_plain_code(bin_dir):
    """The linker keeps any one copy of an inline function, and an AVX-512 copy would crash older CPUs."""
    objects = list(bin_dir.parent.glob("[ns]*/**/*.simd.cpp.o"))
    assert objects
    for path in objects:
        level = re.search(r"_(scalar|avx2|avx512|neon)\.dir", str(path))[1]
        table = output("nm", "--extern-only", "--defined-only", "--demangle", path)
        functions = re.findall(r"^\S+ [TW] (.*)", table, re.MULTILINE)
        assert [name for name in functions if f"::{level}::" not in name] == [], path
