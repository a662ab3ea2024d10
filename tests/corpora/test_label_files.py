"""Properties of the Partitur and Aibo parsers."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.stand_ins import PARTITUR_HEADER, SMARTKOM_STATES
from xcorpus import XcError
from xcorpus_corpora.published.aibo import read_chunks
from xcorpus_corpora.published.partitur import Span, longest_overlap, read_tiers

gaps = st.sampled_from([" ", "\t", "  \t"])
newlines = st.sampled_from(["\n", "\r\n", "\r"])
states = st.lists(
    st.tuples(st.integers(0, 300), st.integers(0, 80), st.sampled_from(list(SMARTKOM_STATES))),
    max_size=8,
)
chunks = st.lists(
    st.tuples(
        st.sampled_from(["Ohm_01", "Mont_01", "Ohm_32"]),
        st.sampled_from("AENPR"),
        st.integers(0, 1000).map(lambda n: n / 1000),
    ),
    max_size=8,
)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("labels") / "labels.txt"


def partitur(spans, gap=" "):
    lines = [gap.join(["USH:", str(begin), str(length), label]) for begin, length, label in spans]
    return [*PARTITUR_HEADER.splitlines(), 'ORT: 0 <"ahm>', *lines]


def aibo(rows, gap=" "):
    return [f"{c}_{n:03}_00{gap}{label}{gap}{share:g}" for n, (c, label, share) in enumerate(rows)]


@given(states, gaps, newlines)
def test_partitur_gives_back_what_was_written(file, spans, gap, newline):
    file.write_bytes(newline.join(partitur(spans, gap)).encode())
    expected = [Span(begin, begin + length + 1, label) for begin, length, label in spans]
    assert read_tiers(file, ["USH", "TRN"]) == {"USH": expected, "TRN": []}


@given(chunks, gaps, newlines)
def test_aibo_labels_give_back_what_was_written(file, rows, gap, newline):
    file.write_bytes(newline.join(aibo(rows, gap)).encode("utf-8-sig"))
    assert [chunk[1:] for chunk in read_chunks(file)] == rows


@given(
    states,
    st.integers(7, 16),
    st.sampled_from(
        ["USH: 1 2", "USH: -1 2 a", "USH: 1 x a", "USH: 1.5 2 a", "USH 1 2 a", "SAM: 8000", "?"]
    ),
)
def test_a_malformed_partitur_line_is_named(file, spans, at, bad):
    lines = partitur(spans)
    lines.insert(at, bad)
    file.write_text("\n".join(lines))
    with pytest.raises(XcError, match=rf"{re.escape(str(file))}, line {lines.index(bad) + 1}\b"):
        read_tiers(file, ["USH"])


@given(
    chunks,
    st.integers(0, 8),
    st.sampled_from(["N", "IDL 1", "N 1.2", "N nan", "N -1", "N 0,5", "N 1 1", "1 N"]),
)
def test_a_malformed_aibo_line_is_named(file, rows, at, bad):
    lines, bad = aibo(rows), f"Ohm_02_000_00 {bad}"
    lines.insert(at, bad)
    file.write_text("\n".join(lines))
    with pytest.raises(XcError, match=rf"{re.escape(str(file))}, line {lines.index(bad) + 1}\b"):
        read_chunks(file)


@given(st.integers(0, 150), st.integers(0, 9), st.binary(max_size=9))
def test_damage_gives_a_result_or_a_place_but_never_a_crash(file, at, lost, junk):
    for lines, read in (
        (partitur([(0, 9, "Neutral")] * 3), lambda: read_tiers(file, ["USH"])["USH"]),
        (aibo([("Ohm_01", "N", 0.75)] * 6), lambda: read_chunks(file)),
    ):
        whole = "\n".join(lines).encode()
        file.write_bytes(whole[:at] + junk + whole[at + lost :])
        try:
            outcome = read()
        except XcError as error:
            outcome = str(error)
        assert isinstance(outcome, list) or outcome.startswith(f"{file}, line ")


@pytest.mark.parametrize("text", ["", "LHD: Partitur 1.2\n", "USH: 0 9 Neutral\nLBD:\n"])
def test_a_partitur_header_must_end(file, text):
    file.write_text(text)
    with pytest.raises(XcError, match=r"line 1 .*LBD"):
        read_tiers(file, ["USH"])


def test_a_chunk_is_listed_once(file):
    file.write_text("Ohm_01_000_00 N 1\n\nOhm_01_000_00 A 1\n")
    with pytest.raises(XcError, match="line 3 lists Ohm_01_000_00 a second time"):
        read_chunks(file)


@given(states, st.integers(0, 300), st.integers(1, 200))
def test_longest_overlap_agrees_with_counting_samples(spans, begin, length):
    spans = [Span(first, first + more + 1, label) for first, more, label in spans]
    turn = np.arange(begin, begin + length)
    cover = {None: 0.5} | dict.fromkeys(SMARTKOM_STATES, 0)
    for span in spans:
        cover[span.label] += np.isin(turn, np.arange(span.begin, span.end)).sum()
    assert cover[longest_overlap(Span(begin, begin + length, ""), spans)] == max(cover.values())
