"""What folders, tables and descriptions share: the matcher, missing values and formats."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.loading import counts, lay_out, load
from corpora.stand_ins import write_text
from xcorpus import AudioFormat, XcError, hookimpl
from xcorpus_corpora.folders import piecewise

PIECES = [["[^/]*?"], ["[^/]+"], [r"\d+"], ["a", "a1", ""], ["a1", r"\d+"], ["_"], ["[^/]{2}"]]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4), st.text("aA1_", max_size=6))
def test_matching_piece_by_piece_gives_the_spans_of_one_expression(pieces, name):
    match = re.fullmatch("".join(f"({'|'.join(piece)})" for piece in pieces), name, re.IGNORECASE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(piecewise, "_FEW_WAYS", 0)
        spans = piecewise.Piecewise(pieces).spans(name)
    assert spans == (match and [match.span(at + 1) for at in range(len(pieces))])


def test_a_description_with_many_wildcards_is_answered(tmp_path):
    """One regular expression would try some 10^17 ways to share out the name."""
    lay_out(tmp_path, ["_".join("a" * 100) + ".wav"])
    description = write_text(tmp_path / "c.toml", f'patterns = "{"*_" * 15}{{#}}-{{emotion}}"')
    with pytest.raises(XcError, match="1 of its 1 audio files"):
        load(description)


def test_a_time_may_be_missing_in_words_but_not_hidden_by_marks(tmp_path):
    rows = "file,emotion,start,end\na.wav,joy,0,1\nb.wav,joy,0,{}\n"
    lay_out(tmp_path, ["a.wav", "b.wav"])
    ends = load(write_text(tmp_path / "t.csv", rows.format("N.A."))).utterances["end"]
    assert ends.isna().tolist() == [False, True]
    with pytest.raises(XcError, match="'####' is not a time"):
        load(write_text(tmp_path / "t.csv", rows.format("####")))


class Silence(AudioFormat):
    """Any file is a second of nothing."""

    name, extensions = "silence", (".hush",)

    def read(self, file):
        return np.zeros(16_000, np.float32), 16_000


@pytest.mark.parametrize("corpus", ["", "t.csv", "c.toml"])
def test_a_plugins_audio_format_is_found(registry, tmp_path, corpus):
    class Plugin:
        @hookimpl
        def xcorpus_formats(self):
            return [Silence()]

    registry.add(Plugin())
    lay_out(tmp_path, ["angry/a.hush", "sad/b.hush"])
    write_text(tmp_path / "t.csv", "file,emotion\nangry/a,angry\nsad/b,sad\n")
    write_text(tmp_path / "c.toml", 'patterns = "{emotion}/*.hush"')
    assert counts(load(tmp_path / corpus)) == {"anger": 1, "sadness": 1}
