"""A journal gives back what it was given, and is never used for another fit."""

import contextlib
from pathlib import Path

import pytest
import starstream
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from starstream._common import FileGuard
from starstream.fit.journal import Journal, Reader
from starstream.fit.verdict import Counted

PATH = Path("journal.jsonl")
IDENTITY = {"kind": "nbody", "seed": 1}

# As release 1.0.0 wrote it. Every later release must read it.
VERSION_1 = """\
{"format": "starstream-fit journal", "version": 1, "parameters": ["a", "b"], \
"problem": {"kind": "nbody", "seed": 1}, "arithmetic_version": 1}
{"set":{"a":1.5,"b":2.0},"likelihood":-3.25}
{"set":{"b":4.0},"failure":"too heavy"}
"""

numbers = st.sampled_from([0.0, -0.0, 1.5]) | st.floats(allow_nan=False, allow_infinity=False)


def opened(identity=IDENTITY):
    return contextlib.closing(Journal(PATH, ["a", "b"], identity, FileGuard()))


@settings(
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.lists(
        st.tuples(
            st.lists(numbers, min_size=2, max_size=2),
            numbers | st.text() | st.builds(Counted, numbers, st.integers(0, 9), st.integers(0, 9)),
        ),
        max_size=6,
        unique_by=lambda entry: repr(entry[0]),
    ).filter(lambda entries: all(point != [1.5, 2.5] for point, _ in entries)),
    st.data(),
)
def test_a_journal_cut_anywhere_keeps_its_whole_lines_and_goes_on(entries, data):
    PATH.unlink(missing_ok=True)
    with opened() as journal:
        journal.add([point for point, _ in entries], [verdict for _, verdict in entries])
    cut = PATH.read_bytes()[: data.draw(st.integers(0, PATH.stat().st_size))]
    PATH.write_bytes(cut)
    with opened() as journal:
        journal.add([[1.5, 2.5]], [-1.0])
    with PATH.open("rb") as file:
        assert repr([entry[:2] for entry in Reader(file)]) == repr(
            [*entries[: max(cut.count(b"\n") - 1, 0)], ([1.5, 2.5], -1.0)]
        )


def test_a_point_is_recorded_once():
    with opened() as journal:
        journal.add([[1.0, 2.0], [1.0, 2.0], [1.0, 3.0]], [-1.0, -1.0, "too heavy"])
        journal.add([[1.0, 3.0], [2.0, 2.0]], ["too heavy", -2.0])
        journal.add([[2.0, 2.0]], [-3.0], draw=5)
    with PATH.open("rb") as file:
        assert list(Reader(file)) == [
            ([1, 2], -1, 0),
            ([1, 3], "too heavy", 0),
            ([2, 2], -2, 0),
            ([2, 2], -3, 5),
        ]


def test_the_first_version_opens():
    PATH.write_text(VERSION_1)
    with opened() as journal:
        assert len(journal) == 0  # its arithmetic is another
    with PATH.open("rb") as file:
        assert list(Reader(file)) == [([1.5, 2], -3.25, 0), ([1.5, 4], "too heavy", 0)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (VERSION_1.replace('"seed": 1', '"seed": 2'), "differs in its seed"),
        (VERSION_1.replace('"b"]', '"c"]'), "differs in its parameters"),
        (VERSION_1.replace('"version": 1', '"version": 3'), "later release"),
        (VERSION_1.replace("-3.25", "-3.2\0"), "journal.jsonl:2: the line is damaged"),
        ("my notes", "not a fit's journal"),
    ],
)
def test_a_journal_that_does_not_fit_is_refused_and_kept(text, words):
    PATH.write_text(text)
    with pytest.raises(starstream.InputError, match=words):
        opened()
    assert PATH.read_text() == text


def test_two_fits_cannot_share_a_journal():
    with opened(), pytest.raises(starstream.OutputError, match="another fit"):
        opened()
