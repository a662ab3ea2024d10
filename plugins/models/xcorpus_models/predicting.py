"""Applies a model to new audio."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import xcorpus
import xcorpus_recordings
from xcorpus import TEXT, Doubles, Side, Workers, XcError, screen
from xcorpus_formats.annotations.turn_setting import with_turns
from xcorpus_models.explaining.manner import MEASURES, Manner
from xcorpus_models.judging import Judged, Place, judge
from xcorpus_models.model import Model
from xcorpus_models.model_file import load_model
from xcorpus_models.outputs import forms
from xcorpus_models.outputs.turns import Predictions
from xcorpus_models.priors import Priors
from xcorpus_models.saved_rows import as_first_given
from xcorpus_recordings import Batch, Row
from xcorpus_recordings.turns.choosing import listening


@xcorpus.typed
def predict(
    model: Model | str | os.PathLike[str],
    *inputs: Any,
    rate: float | None = None,
    out: str | os.PathLike[str] | None = None,
    summary: str | os.PathLike[str] | None = None,
    priors: str | Mapping[str, float] | None = None,
    timeline: bool | None = None,
    speakers: str | int | None = None,
    segmenter: str | None = None,
    turns: str | os.PathLike[str] | None = None,
    max_seconds: float | None = None,
    explain: bool = False,
    target: str | None = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Do what `xc predict` does: give a row for each clip, or each stretch of a long recording.

    An input is a path, a DataFrame, a file's bytes, a binary file object, float samples at `rate`,
    or a pair of samples and their rate. A clip that is unusable or holds no speech has no emotion,
    and the result's `attrs["rejected"]` says why. `attrs["priors"]` has the shares that were
    assumed, and `attrs["warnings"]` says if the model is no better than chance. `attrs["notes"]`
    names gaps and unread tracks. A recording or row of over `max_seconds` is rejected. A
    `segmenter` cuts every whole file, and so do `turns`, a file or a folder of them. `summary`
    names a CSV file for a row per recording and speaker. `speakers` is `auto`, `none` or the number
    of voices to tell apart. Threads may share a model.
    """
    model_name = "" if isinstance(model, Model) else Path(model).name
    model = model if isinstance(model, Model) else load_model(model)
    segmenter, settings = with_turns(turns, segmenter, settings)
    model, components = model.taking(settings)
    classes, aim = model.card.classes, xcorpus.emotion_name(target) if target else None
    if model.card.scale and (explain or aim or priors):
        raise XcError(
            "--explain, --target and --priors are for models of emotions. This one gives ratings."
        )
    if aim and aim not in classes:
        raise XcError(f"--target must be one of the model's classes: {', '.join(classes)}.")
    if max_seconds is not None and not max_seconds > 0:
        raise XcError(f"--max-seconds must be above 0, not {max_seconds}.")
    if not inputs:
        raise XcError("Name an audio file, a folder or a table.")
    if out is not None:
        forms.check(Path(out), inputs, components)
    if summary is not None:
        forms.check_summary(Path(summary), None if out is None else Path(out))
    assumed = Priors.of(model.card.priors if priors is None else priors, classes)
    explain, features = explain or bool(aim), model.components()[0]
    with listening(
        xcorpus_recordings.with_part(features, Manner()) if explain else features,
        components,
        Workers(jobs, scheduler, progress),
        segmenter=segmenter,
        speakers=speakers,
        timeline=timeline,
        max_seconds=max_seconds or math.inf,
    ) as listener:
        batches = listener.batches(inputs, rate)
        parts = list(_judged(model, assumed, batches, explain=explain, aim=aim))
    components.check_all_used()

    rows = [row for judged_rows, _ in parts for row in judged_rows] + listener.unusable
    unjudged = np.full((len(listener.unusable), len(classes)), np.nan)
    order = xcorpus_recordings.in_order(rows)
    rows = as_first_given([rows[at] for at in order], inputs, model.card)
    shares = np.concatenate([*(part.shares for _, part in parts), unjudged])[order]
    table = _table(model, rows, shares)
    if words := [part.explained for _, part in parts if part.explained is not None]:
        explained = pd.concat(words, ignore_index=True).reindex(order).reset_index(drop=True)
        table = table.rename(columns={name: f"own_{name}" for name in explained}).join(explained)
    table.attrs["rejected"] = listener.left_out | xcorpus_recordings.reasons_by_name(rows)
    table.attrs["warnings"], table.attrs["notes"] = model.card.warnings(), listener.notes
    if not model.card.scale:
        table.attrs["priors"] = dict(zip(classes, assumed.shares.tolist(), strict=True))
    if progress:
        screen.show_notes(_gathered(listener.notes))
        grouped = sum(int((part.trust >= 0.5).sum()) for _, part in parts)
        _say_how(model, assumed, grouped, int(table.iloc[:, 1].count()))
    if not read_nothing(table):  # which must not replace earlier results
        predictions = Predictions(table, rows, shares, model, assumed, model_name)
        if out is not None:
            forms.save(predictions, Path(out))
        if summary is not None:
            forms.save_summary(predictions, Path(summary))
    return table


def read_nothing(table: pd.DataFrame) -> bool:
    """Whether none of the audio behind what `predict` returned could be read."""
    reasons = table.attrs["rejected"].values()
    return not table.iloc[:, 1].count() and all(why.startswith("unreadable") for why in reasons)


def _judged(
    model: Model, priors: Priors, batches: Iterable[Batch], *, explain: bool, aim: str | None
) -> Iterator[tuple[list[Row], Judged]]:
    """Judge each batch. For the usual voice, a timeline's last is filled up from the one before."""
    before = None
    for batch in batches:
        rows, matrix, speech, is_timeline = batch
        one_voice = is_timeline and model.usual_voice
        if one_voice and before and before.rows[0].number == rows[0].number:
            rows = before.rows[len(rows) :] + rows
            matrix = np.concatenate([before.matrix[len(matrix) :], matrix])
            speech = np.concatenate([before.speech[len(speech) :], speech])
        before, new = Batch(rows, matrix, speech), slice(len(rows) - len(batch.rows), None)
        persons = [row.person or ("" if one_voice else None) for row in rows]
        ids = (
            pd.factorize(np.array(each, object))[0] for each in (persons, [r.corpus for r in rows])
        )
        measures = matrix[:, -len(MEASURES) :] if explain else None
        side = Side(matrix[:, : -len(MEASURES)] if explain else matrix, *ids)
        judged = judge(
            model, priors, [Place(row.name) for row in rows], side, speech, measures, aim
        )
        places = judged.places[new]
        explained = None if judged.explained is None else judged.explained.iloc[new]
        yield (
            [row._replace(reason=at.reason) for row, at in zip(batch.rows, places, strict=True)],
            Judged(places, judged.shares[new], judged.trust[new], explained),
        )


def _table(model: Model, rows: list[Row], shares: Doubles) -> pd.DataFrame:
    classes = model.card.classes
    emotions = [
        None if row.reason else classes[at] for row, at in zip(rows, shares.argmax(1), strict=True)
    ]
    columns: list[tuple[str, Any]] = [
        ("file", pd.array([row.name for row in rows], TEXT)),
        *([] if model.card.scale else [("emotion", pd.array(emotions, TEXT))]),
        *zip(classes, shares.T, strict=True),
        *xcorpus_recordings.row_columns(rows, ["emotion", *classes]).items(),
    ]
    table = pd.DataFrame(dict(enumerate(values for _, values in columns)))
    return table.set_axis([name for name, _ in columns], axis=1)


def _gathered(notes: Iterable[str]) -> Iterator[str]:
    """Say once what holds for several files."""
    subjects = defaultdict[str, list[str]](list)
    for note in notes:
        subjects[note.partition(": ")[2] or note].append(note)
    for first, *alike in subjects.values():
        yield f"{first} The same holds for {len(alike)} more." if alike else first


def _say_how(model: Model, priors: Priors, grouped: int, judged: int) -> None:
    screen.say(f"Judged {grouped} clips grouped by speaker and {judged - grouped} alone.")
    head = model.components()[1].get("grouped")
    if grouped and head and head.method.normalizer.per_speaker:
        screen.say(
            f"This model's --norm {model.card.method.normalizers[0]} gives wrong answers for a "
            "speaker who shows one emotion only. A model trained with --norm auto does not."
        )
    if model.card.scale:
        screen.say("Ratings run from {:g} to {:g}.".format(*model.card.scale))
    else:
        screen.say(f"Priors: {priors}. --priors changes them.")
    for warning in model.card.warnings():
        screen.say(warning, "yellow")
    if model.card.expect:
        screen.say(model.card.expect)
