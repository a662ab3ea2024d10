"""Which clip a row of somebody else's table means."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xcorpus
from tones import read_rows, write_corpus, write_rows
from xcorpus import XcError
from xcorpus_formats import match_clips

PATHS = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map(lambda p: "/".join(p) + ".wav")
SPANS = st.sampled_from([(0, np.nan), (0, 1), (0.004, 1), (1.0098, 2), (1.0104, 2), (1.02, np.nan)])
PLACES = st.lists(st.tuples(PATHS, SPANS), min_size=1, max_size=6, unique=True)


def frame(places):
    return pd.DataFrame([(file, *span) for file, span in places], columns=["file", "start", "end"])


def plainly(row, clips):
    """Give the places of the best clips: by path first, then by times."""
    fits = {}
    for at, (file, span) in enumerate(clips):
        pairs = zip(file.split("/")[::-1], row[0].split("/")[::-1], strict=False)
        alike = [*(a == b for a, b in pairs), False].index(False)
        gap = np.nanmax(np.abs(np.subtract(span, row[1])))
        close = gap <= 0.0051 and (np.isnan(span[1]) or not np.isnan(row[1][1]))
        if alike and (close or (span[0] == 0 and np.isnan(span[1]))):
            fits[at] = alike, -gap if close else -np.inf
    return [at for at, fit in fits.items() if fit == max(fits.values())] or [-1]


@given(PLACES, PLACES)
def test_it_agrees_with_a_plain_search(rows, clips):
    expected = [plainly(row, clips) for row in rows]
    if max(map(len, expected)) > 1:
        with pytest.raises(XcError, match="any of several clips"):
            match_clips(frame(rows), frame(clips), "x")
    else:
        assert match_clips(frame(rows), frame(clips), "x").places.tolist() == [
            e[0] for e in expected
        ]


def test_the_names_that_xc_writes_find_their_clips():
    clips = pd.DataFrame(dict(file="/x/a#1.wav", start=[1e-5, 1, 1, None], end=[1, None, 2, None]))
    clips["channel"] = [None, "left", "right", "B 2"]
    rows = pd.DataFrame({"file": xcorpus.clip_names(clips)[::-1]})
    assert match_clips(rows, clips, "x").places.tolist() == [3, 2, 1, 0]


def test_extensions_may_differ_or_be_missing():
    clips = pd.DataFrame({"file": ["/x/a.wav", "/x/a.1.wav", "/x/b.wav"]})
    rows = pd.DataFrame({"file": ["C:\\y\\b.flac", "a.1", "a", "c.wav"]})
    assert match_clips(rows, clips, "x").places.tolist() == [2, 1, 0, -1]


def test_labels_beside_free_text_answers_are_not_scored(tmp_path):
    table = write_corpus(tmp_path, "a", 2, takes=1)
    rows = [row | {"response": "The speaker sounds angry."} for row in read_rows(table)]
    with pytest.raises(XcError, match=r"may be in: response\. Say which with --column"):
        xcorpus.score_system(write_rows(tmp_path / "llm.csv", rows), table, jobs=1)
    scores = xcorpus.score_system(tmp_path / "llm.csv", table, column="emotion", jobs=1).scores
    assert scores["uar"].item() == 1
