"""Plugins' segmenters, and the way from inputs to rows and features, on synthetic speech."""

import re
import types
from pathlib import Path

import loky
import numpy as np
import pandas as pd
import pytest
import soundfile

import xcorpus
import xcorpus_models
from disguises import RATE
from long_recordings import joined
from synthetic_speech import THREE, utterance, write_corpora
from tones import write_rows
from xcorpus import Segment, XcError, channel_name, hookimpl
from xcorpus.hooks.segmenter import MADE_UP_SPEAKER
from xcorpus.testing.segmenter_checks import cuts_recordings
from xcorpus_models import predict
from xcorpus_recordings import input_features
from xcorpus_recordings.stretches import stretches


class Listed(xcorpus.Segmenter):
    """Gives the segments that it was made with."""

    name = "listed"

    def __init__(self, *segments):
        self._segments = segments

    def segments(self, recording):
        return self._segments


class Alternating(xcorpus.Segmenter):
    """Names the speakers of another's segments, after it has seen their features."""

    name, finds_speech = "alternating", True

    def segments(self, recording):
        for number, segment in enumerate(recording.described(recording.cut_by("speech"))):
            yield segment._replace(speaker="ab"[number % 2], columns={"f": segment.features[0]})


@pytest.fixture
def install(registry):
    def install(segmenter):
        hooks = {"xcorpus_segmenters": hookimpl(lambda self: [segmenter])}
        registry.add(type("Plugin", (), hooks)())
        return segmenter.name

    return install


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    corpora = write_corpora(tmp_path_factory.mktemp("segmenters"))
    return xcorpus_models.train(*corpora, features="pros", jobs=1)


@pytest.fixture
def talk(tmp_path):
    clips = [xcorpus.prepare_audio(utterance(e, 150, n), RATE) for n, e in enumerate(THREE * 2)]
    samples, turns = joined(clips, np.random.default_rng(0), 50)
    soundfile.write(tmp_path / "talk.wav", samples, RATE, "FLOAT")
    return tmp_path / "talk.wav", samples, turns.round(2).to_numpy().tolist()


def test_the_manual_s_segmenter_gives_what_a_table_of_its_turns_gives(model, talk, registry, xc):
    page = (Path(__file__).parents[2] / "docs" / "plugin-reference.md").read_text(encoding="utf-8")
    plugin, (path, _, turns) = types.ModuleType(__name__), talk
    exec(re.search(r"(?s)## Segmenters.*?```python\n(.*?)```", page)[1], vars(plugin))
    registry.add(plugin)
    rows = [dict(file=path, start=start, end=end, speaker="Ann") for start, end in turns]
    path.with_suffix(".turns").write_text("".join(f"{a},{b},Ann,at {a}\n" for a, b in turns))
    xcorpus_models.save_model(model, saved := path.with_name("model"))
    flags = "--segmenter", "my-turns", "--set", "my-turns.suffix=.turns"
    xc("predict", saved, path, *flags, "--out", path.with_name("cut.csv"))
    table = pd.read_csv(path.with_name("cut.csv"))
    expected = predict(model, write_rows(path.with_name("t.csv"), rows), jobs=1)
    assert table["text"].tolist() == [f"at {start}" for start, _ in turns]
    assert table["speaker"].eq("Ann").all()
    columns = [*THREE, "start", "end"]
    np.testing.assert_allclose(table[columns], expected[columns], atol=0.02)


def test_a_wrapper_shares_the_features_and_passes_the_settings_on(talk, install, monkeypatch):
    features, calls = xcorpus.feature_set("pros"), []
    plain, expected = input_features(talk[1], rate=RATE, features=features, timeline=True)
    extract = type(features.parts[0]).extract_batch
    monkeypatch.setattr(
        type(features.parts[0]), "extract_batch", lambda *a: calls.append(1) or extract(*a)
    )
    choices = dict(rate=RATE, features=features, segmenter=install(Alternating()))
    rows, matrix = input_features(talk[1], **choices)
    assert len(calls) == len(plain) == 6
    assert rows["speaker"].tolist() == list("ababab")
    np.testing.assert_array_equal(matrix, expected)
    np.testing.assert_array_equal(rows["f"], expected[:, 0])
    components = xcorpus.Components({"speech.pause": 2})
    assert len(input_features(talk[1], components=components, **choices)[0]) < 4


def test_segments_without_usable_speech_keep_their_rows(model, talk, install):
    path, samples, turns = talk
    segments = [
        Segment(*turns[0], columns={"emotion": "theirs"}),
        Segment(turns[0][1] + 0.1, turns[1][0] - 0.1),
        Segment(5, 5.01),
        Segment(6, 7, left_out="crosstalk"),
        Segment(500, 501),
    ]
    name = install(Listed(*segments[::-1]))
    for given in (path, path.read_bytes(), samples):
        table = predict(model, given, rate=RATE, segmenter=name, explain=True)
        assert table["start"].tolist() == [segment.start for segment in segments]
        assert table["emotion"].notna().tolist() == [True, False, False, False, False]
        assert table["target"].notna().tolist() == [True, False, False, False, False]
        assert table["own_emotion"][0] == "theirs"
        (reasons,) = table.attrs["rejected"].values()
        assert re.search("no speech.*too short.*crosstalk.*unreadable", reasons)


@pytest.mark.parametrize("wrong", [Segment(2, 1), Segment(0, np.nan), Segment(0, 1, 1), (0, 1)])
def test_an_impossible_segment_is_blamed_on_its_segmenter(model, talk, install, wrong):
    with pytest.raises(XcError, match="segmenter 'listed'"):
        predict(model, talk[0], segmenter=install(Listed(wrong)))
    with pytest.raises((AssertionError, ValueError)):
        cuts_recordings(Listed(wrong))


def test_the_default_conforms_and_contradictions_are_refused(model, talk):
    cuts_recordings(xcorpus.plugins().get("segmenter", "speech"))
    with pytest.raises(XcError, match="--no-timeline"):
        predict(model, talk[0], segmenter="speech", timeline=False)
    with pytest.raises(XcError, match=r"speech\.pause"):
        predict(model, talk[0], segmenter="speech", settings={"speech.pause": 0})


def test_stretches_come_as_they_end_whatever_the_blocks_are(talk):
    samples, fed = talk[1].T, []
    expected = [cut[:2] for cut in stretches([samples])]
    blocks = (fed.append(at) or samples[:, at : at + 3000] for at in range(0, samples.size, 3000))
    live = np.array([(*cut[:2], fed[-1] / RATE) for cut in stretches(blocks)])
    np.testing.assert_allclose(live[:, :2], expected, atol=0.2)
    assert (live[:, 2] - live[:, 1]).max() < 1.3


def test_rows_and_features_follow_the_order_of_the_inputs(talk, tmp_path):
    features, clip = xcorpus.feature_set("pros"), utterance("anger", 150, 0)
    soundfile.write(short := tmp_path / "short.wav", clip, RATE, "FLOAT")
    long = tmp_path / "long.wav"
    soundfile.write(long, np.tile(talk[1], (2, 1)), RATE)
    rows, matrix = input_features(long, short, b"?", clip, rate=RATE, features=features)
    assert rows["file"].tolist() == [str(long)] * 12 + [str(short), "input 4"]
    np.testing.assert_allclose(matrix[12:], [features.extract(clip, RATE)] * 2, rtol=1e-5)
    assert list(rows.attrs["rejected"]) == ["input 3"]


def test_a_few_clips_need_no_worker_and_no_writable_cache(model, talk, monkeypatch):
    monkeypatch.setattr(loky, "get_reusable_executor", None)
    expected = predict(model, talk[0], timeline=False)
    monkeypatch.setenv("XC_CACHE", str(talk[0] / "no folder"))
    pd.testing.assert_frame_equal(predict(model, talk[0], timeline=False), expected)


def test_many_files_use_the_cache_and_get_the_answers_of_few(model, tmp_path, empty_cache):
    files = [tmp_path / f"{n}.wav" for n in range(6)]
    for n, file in enumerate(files):
        soundfile.write(file, utterance(THREE[n % 3], 150, n) * (n != 2), RATE)
    few = [predict(model, *files[at : at + 3]) for at in (0, 3)]
    assert not empty_cache.exists()
    many = predict(model, *files, jobs=1)
    assert [clips for clips, _ in xcorpus.cache_usage().values()] == [6]  # from one pass
    pd.testing.assert_frame_equal(many, pd.concat(few, ignore_index=True))
    assert many.attrs["rejected"] == few[0].attrs["rejected"]


def test_every_channel_s_name_is_known_as_made_up():
    names = [channel_name(n, stereo=stereo) for n in range(12) for stereo in (True, False)]
    assert all(re.fullmatch(MADE_UP_SPEAKER, name) for name in names)
