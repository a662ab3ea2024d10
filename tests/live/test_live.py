"""Audio from a pipe, and blocks of samples: judged as each stretch ends."""

import functools
import io
import itertools
import json
import os
import re
import signal
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

import rated_corpus
import xcorpus
from long_recordings import joined
from synthetic_speech import THREE, utterance
from xcorpus import XcError
from xcorpus_models import live, load_model, predict, save_model, train
from xcorpus_models.live import predict_live, print_answers
from xcorpus_models.usual_voice.judging import UsualVoice
from xcorpus_recordings.stretches import live_stretches, stretches

RATE = 16_000


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return rated_corpus.synthetic(tmp_path_factory.mktemp("clips")).drop(columns="partition")


@pytest.fixture(scope="module")
def model(table):
    return train(table, features="pros", norm="none", jobs=1)


@pytest.fixture(scope="module")
def clips():
    return [xcorpus.prepare_audio(utterance(e, 150, 50 + n), RATE) for n, e in enumerate(THREE * 3)]


@pytest.fixture(scope="module")
def talk(clips):
    return joined(clips, np.random.default_rng(0), 50)[0][:, 0]


def raw(samples):
    return np.rint(samples * 32767).astype("<i2").tobytes()


def heard_by(samples, cut):
    """Feed blocks of 20 ms, and give each result with the seconds that had been fed by then."""
    fed = []
    blocks = (fed.append(at) or samples[at : at + 320] for at in range(0, len(samples), 320))
    return [(result, len(fed) / 50) for result in cut(blocks)]


@pytest.mark.parametrize("rate", [RATE, 44_100])
def test_it_gives_the_rows_of_the_file(model, talk, rate):
    blocks = np.array_split(soxr.resample(talk, RATE, rate), 99)
    answers, rows = (
        pd.DataFrame(predict_live(model, blocks, rate=rate)),
        predict(model, talk, rate=RATE),
    )
    assert list(answers) == ["start", "end", "emotion", *THREE]
    np.testing.assert_allclose(answers[["start", "end"]], rows[["start", "end"]], atol=0.03)
    assert answers["emotion"].tolist() == rows["emotion"].tolist()
    assert np.abs(answers[THREE] - rows[THREE]).mean(axis=None) < 0.02


def test_the_sizes_of_the_blocks_change_nothing(model, talk):
    whole = list(predict_live(model, [talk], rate=RATE))
    assert list(predict_live(model, talk, rate=RATE)) == whole
    for count in (5, 3000):
        cuts = np.sort(np.random.default_rng(count).integers(0, len(talk), count))
        assert list(predict_live(model, [talk[:0], *np.split(talk, cuts)], rate=RATE)) == whole


def test_an_answer_waits_for_little_more_than_the_pause(model, talk):
    for pause in (0.2, 0.4):
        settings = {"speech.pause": pause}
        answers = heard_by(
            talk, lambda b, s=settings: predict_live(model, b, rate=RATE, settings=s)
        )
        assert len(answers) >= 9
        assert max(now - answer["end"] for answer, now in answers) < pause + 0.3


def test_speech_without_a_pause_is_cut_near_its_latest_sample_and_none_is_lost(clips):
    samples = np.concatenate(clips * 2)
    cuts = heard_by(samples, live_stretches)
    seconds = [cut.end - cut.start for cut, _ in cuts]
    assert 6 < max(seconds) < 7.2
    assert sum(seconds) > 0.95 * sum(cut.end - cut.start for cut in stretches([samples[None]]))
    assert max(now - cut.end for cut, now in cuts) < 0.75


def test_a_stretch_is_judged_as_the_last_of_a_file_would_be(model, talk, monkeypatch):
    random, (mean, variance) = np.random.default_rng(0), model.heads["alone"].arrays["scaling"]
    slopes = random.normal(0, 0.3, (2, len(mean))) / np.sqrt(variance + 1e-6)
    scores, maps = np.column_stack([slopes, -slopes @ mean]), random.normal(size=(2, 3, 3))
    voice = UsualVoice(scores, *maps, random.normal(size=(3, 2)), np.ones(3), np.full(3, 0.5))
    model = replace(model, usual_voice=voice)
    signals = [cut.signal for cut in live_stretches([talk])]
    monkeypatch.setattr(live, "GROUP", 4)
    answers = pd.DataFrame(predict_live(model, [talk], rate=RATE))[THREE]
    lone = predict(model, *signals, rate=RATE)[THREE]
    np.testing.assert_allclose(answers[:1], lone[:1], atol=1e-6)
    assert np.abs(answers - lone)[1:].max(axis=None) > 0.1

    features = np.array([model.components()[0].extract(each, RATE) for each in signals[-4:]])
    priors = live.Priors.of("equal", THREE)
    wanted, _ = voice.judge(features, np.zeros(4, int), lone[-4:].to_numpy(), priors)
    np.testing.assert_allclose(answers[-1:], wanted[-1:], atol=1e-5)


def test_memory_does_not_grow_with_speech_or_silence(model, talk):
    blocks = [talk[: 5 * RATE], np.zeros(5 * RATE, "f4")] * 12
    answers = predict_live(model, blocks, rate=RATE)
    tracemalloc.start()
    try:
        used = [tracemalloc.get_traced_memory()[0] for _ in answers]
    finally:
        tracemalloc.stop()
    assert max(used[-4:]) - max(used[:4]) < 300_000  # one of the blocks is more


def test_ratings_priors_and_a_stretch_without_an_answer(model, table, talk):
    def first(model, **choices):
        return next(predict_live(model, [talk], rate=RATE, **choices))

    rater = train(table, features="pros", task="ratings", jobs=1)
    assert list(first(rater)) == ["start", "end", "arousal"]
    assert first(rater)["arousal"] > 3.5
    with pytest.raises(XcError, match="gives ratings"):
        first(rater, priors="equal")
    assert first(model, priors={"sadness": 1})["emotion"] == "sadness"
    refused = first(replace(model, card=replace(model.card, most_novelty=1e-3)))
    assert refused["emotion"] is refused["anger"] is None
    assert refused["reason"].startswith("unlike speech")


@pytest.mark.parametrize(
    ("block", "choices", "message"),
    [
        (np.zeros(9, np.int16), {}, "Divide 16-bit samples"),
        (np.zeros((9, 2)), {}, "one channel"),
        (np.full(9, np.nan), {}, "NaN"),
        (np.zeros(9), {"rate": 16}, "Check --rate"),
        (np.zeros(9), {"rate": None}, "number of hertz"),
        (np.zeros(9), {"settings": {"speech.pause": 9}}, "at most 2 s"),
        (np.zeros(9), {"settings": {"svm.c": 9}}, "svm"),
    ],
)
def test_bad_input_is_explained(model, block, choices, message):
    with pytest.raises(XcError, match=message):
        list(predict_live(model, [block], **{"rate": RATE} | choices))


class Trickle(io.BytesIO):
    """Gives odd numbers of bytes, and at its end perhaps Ctrl-C."""

    sizes, interrupted = itertools.cycle([1, 2, 999]), False

    def read1(self, _):
        if not (piece := self.read(next(self.sizes))) and self.interrupted:
            raise KeyboardInterrupt
        return piece


@pytest.mark.parametrize("interrupted", [False, True])
def test_the_stretch_in_progress_is_answered_at_any_end(model, clips, capsys, interrupted):
    stream = Trickle(raw(clips[0]) + b"\1")
    stream.interrupted = interrupted
    print_answers(model, stream, rate=RATE)
    out, err = capsys.readouterr()
    samples = np.frombuffer(raw(clips[0]), "<i2") / 32768
    assert [json.loads(out)] == list(predict_live(model, [samples], rate=RATE))
    assert ("within a sample" in err) != interrupted


def test_a_pipe_that_holds_a_file_or_nothing_is_refused(model, talk):
    soundfile.write(wav := io.BytesIO(), talk, RATE, format="WAV")
    for content, message in ((wav.getvalue(), "holds an audio file"), (b"", "without any audio")):
        with pytest.raises(XcError, match=message):
            print_answers(model, Trickle(content), rate=RATE)
    with pytest.raises(XcError, match="--rate 16000"):
        print_answers(model, Trickle(), rate=None)


def test_a_wrong_format_is_not_passed_over_in_silence(model, talk, capsys):
    print_answers(model, io.BytesIO(talk[: 2 * RATE].astype("<f4").tobytes()), rate=RATE)
    out, err = capsys.readouterr()
    assert not out
    assert "128,000 bytes, or 4.0 s" in err


def test_the_command_takes_jobs_and_explains_closed_input(xc, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    refusal = xc("predict", "starter", "-", "--rate", "16000", "--jobs", "1", status=1)
    assert "Standard input is closed" in refusal.err


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("ending", ["Ctrl-C", "no reader"])
def test_the_command_answers_while_the_pipe_is_open_and_ends_cleanly(
    model, clips, tmp_path, ending
):
    save_model(model, tmp_path / "model")
    command = [
        sys.executable,
        "-m",
        "xcorpus",
        "predict",
        tmp_path / "model",
        "-",
        "--rate",
        "16000",
    ]
    pipes, turn = (
        dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        raw(np.pad(clips[0], RATE)),
    )
    # A job in a shell's background inherits that Ctrl-C is ignored.
    restored = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=restored, **pipes) as process:
        process.stdin.write(turn)
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["emotion"] == "anger"
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
            process.wait(60)
        else:
            process.stdout.close()
        _, err = process.communicate(None if ending == "Ctrl-C" else turn, 60)
    assert (process.returncode, err) == (0, b"")


def test_the_manuals_program(model, talk, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "deploying.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    save_model(model, "starter")
    soundfile.write("call.wav", talk, RATE)
    exec(re.search(r"(?ms)^## Live audio.*?^```python\n(.*?)^```", page)[1], {})
    assert (
        capsys.readouterr().out.split()[1::2]
        == predict(load_model("starter"), "call.wav")["emotion"].tolist()
    )
