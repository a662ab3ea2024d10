"""Applies a model to audio while it is being spoken."""

import contextlib
import json
import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from xcorpus import (
    SAMPLE_RATE,
    Floats,
    Segment,
    Side,
    UnusableAudio,
    Workers,
    XcError,
    screen,
)
from xcorpus_models.judging import Place, judge
from xcorpus_models.model import Model
from xcorpus_models.model_file import load_model
from xcorpus_models.priors import Priors
from xcorpus_recordings import GROUP, heard, raw_blocks, reason_for


def predict_live(
    model: Model | str | os.PathLike[str],
    blocks: Iterable[ArrayLike],
    *,
    rate: float,
    priors: str | Mapping[str, float] | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: bool = False,
) -> Iterator[dict[str, Any]]:
    """Yield an answer as each stretch of speech ends, for blocks of one speaker's float samples.

    Blocks are mono, and one with NaN raises `XcError`. A whole array counts as one block.

    An answer has `start` and `end` in seconds, the `emotion`, and each class's probability, or else
    each rating. Where the model gives none, those are None and `reason` says why. The model is
    ready when this returns, so open a microphone afterwards, or in the generator of `blocks`.
    """
    model, components = (model if isinstance(model, Model) else load_model(model)).taking(settings)
    if model.card.scale and priors:
        raise XcError("--priors is for models of emotions. This one gives ratings.")
    assumed = Priors.of(model.card.priors if priors is None else priors, model.card.classes)
    stretches = heard([blocks] if isinstance(blocks, np.ndarray) else blocks, rate, components)
    components.check_all_used()

    features = model.components()[0]
    for part in features.parts if progress else ():
        part.set_up(Workers(progress=True))
    # The first stretch must not wait for weights to load, or for kernels to compile.
    vector = features.extract(np.sin(np.arange(SAMPLE_RATE) / 9) / 10, SAMPLE_RATE)
    _judged(model, assumed, [vector])
    return _answers(model, assumed, stretches)


def print_answers(
    model: Model | str | os.PathLike[str],
    stream: BinaryIO,
    *,
    rate: float | None,
    priors: str | Mapping[str, float] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """Do what `xc predict MODEL -` does: read raw 16-bit mono, and print a JSON line per stretch.

    It ends with the stream, on Ctrl-C, and when nobody reads the lines any more. If it has found
    no speech by then, it says so.
    """
    if rate is None:
        raise XcError("Raw audio does not say its rate. Give it in hertz, as in --rate 16000.")
    model = model if isinstance(model, Model) else load_model(model)
    samples, spoken = 0, False

    def counted() -> Iterator[Floats]:
        nonlocal samples
        for block in raw_blocks(stream):
            samples += len(block)
            yield block

    with contextlib.redirect_stdout(sys.stderr):  # the output holds nothing but answers
        answers = predict_live(
            model, counted(), rate=rate, priors=priors, settings=settings, progress=True
        )
        for warning in model.card.warnings():
            screen.say(warning, "yellow")
    try:
        with contextlib.suppress(KeyboardInterrupt):
            for answer in answers:
                spoken = spoken or "reason" not in answer  # before its reader can send Ctrl-C
                print(json.dumps(answer), flush=True)
    except BrokenPipeError:  # Python would fail again as it flushes at its exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    if not spoken:
        screen.say(
            f"No speech could be judged in {2 * samples:,} bytes, or {samples / rate:.1f} s at "
            f"{rate:g} Hz. Check --rate, and that the audio is raw 16-bit little-endian mono, as "
            f"from `ffmpeg -i INPUT -f s16le -ac 1 -ar {rate:g} -`.",
            "yellow",
            stderr=True,
        )


def _answers(
    model: Model, priors: Priors, stretches: Iterable[Segment]
) -> Iterator[dict[str, Any]]:
    """Judge each stretch as the last of a file's would be: with those before it, if they count."""
    features = model.components()[0]
    latest = deque[Floats](maxlen=GROUP if model.usual_voice else 1)
    for stretch in stretches:
        assert stretch.signal is not None
        try:
            latest.append(features.extract(stretch.signal, SAMPLE_RATE))
            answer = _judged(model, priors, list(latest))
        except UnusableAudio as error:
            answer = _refusal(model, reason_for(error))
        yield {"start": stretch.start, "end": stretch.end} | answer


def _judged(model: Model, priors: Priors, vectors: list[Floats]) -> dict[str, Any]:
    """Give the answer for the last of one speaker's stretches."""
    count, classes = len(vectors), model.card.classes
    side = Side(np.array(vectors), np.full(count, 0 if count > 1 else -1), np.zeros(count, int))
    judged = judge(model, priors, [Place("-")] * count, side, np.ones(count, bool), None, None)
    if reason := judged.places[-1].reason:
        return _refusal(model, reason)
    shares = judged.shares[-1]
    values = dict(zip(classes, shares.tolist(), strict=True))
    return values if model.card.scale else {"emotion": classes[shares.argmax()]} | values


def _refusal(model: Model, reason: str) -> dict[str, Any]:
    names = model.card.classes if model.card.scale else ("emotion", *model.card.classes)
    return dict.fromkeys(names) | {"reason": reason}
