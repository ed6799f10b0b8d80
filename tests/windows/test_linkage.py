"""What the programs take from the host, read from their symbol tables."""

import re
import subprocess

import pytest


@pytest.mark.parametrize("program", ["starstream", "milkyway_nbody", "milkyway_separation"])
def test_only_libraries_of_windows_itself_are_imported(program, tree):
    command = ["x86_64-w64-mingw32-objdump", "--private-headers", tree / "bin" / f"{program}.exe"]
    headers = subprocess.check_output(command, text=True)
    libraries = {name.lower() for name in re.findall(r"DLL Name: (\S+)\.dll", headers)}
    assert (
        {"kernel32", "msvcrt"}
        <= libraries
        <= {"advapi32", "kernel32", "msvcrt", "shell32", "user32", "ws2_32"}
    )


@pytest.fixture(scope="module")
def symbols(tree):
    """Those that our code and Lua's use or define."""
    archives = [*tree.glob("**/libstarstream_*.a"), tree / "common" / "lua" / "liblua.a"]
    return set(subprocess.check_output(["x86_64-w64-mingw32-nm", *archives], text=True).split())


def test_no_inexact_function_is_taken_from_the_maths_library(symbols):
    inexact = re.compile(
        r"(__imp_)?_?(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|erfc?|cbrt|hypot)[fl]?"
    )
    assert "fma" in symbols
    assert [name for name in symbols if inexact.fullmatch(name)] == []


def test_every_path_is_made_by_as_path(symbols):
    """See common/path.hpp. These are the mangled names of a path's conversion from `char`."""
    assert any("filesystem" in name for name in symbols)
    assert [name for name in symbols if "path10_S_convertIcE" in name] == []
