"""Applies a model to new audio."""

import itertools
import math
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import TEXT, Workers, XcError, screen
from xcorpus_models.judging import Judged
from xcorpus_models.listening import Listener
from xcorpus_models.model import Model
from xcorpus_models.model_file import load_model
from xcorpus_models.outputs import forms as output_forms
from xcorpus_models.priors import Priors
from xcorpus_recordings.sounds import Sound

_FEW_FILES = 4  # are judged sooner than a worker process has started


@xcorpus.typed
def predict(
    model: Model | str | os.PathLike[str],
    *inputs: Any,
    rate: float | None = None,
    out: str | os.PathLike[str] | None = None,
    priors: str | Mapping[str, float] | None = None,
    timeline: bool | None = None,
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
    names gaps and unread tracks. A recording or row of over `max_seconds` is rejected. Threads may
    share a model.
    """
    model = model if isinstance(model, Model) else load_model(model)
    owners = tuple(f"{part.name}." for part in model.card.features)
    if moved := {key: value for key, value in (settings or {}).items() if key.startswith(owners)}:
        model = model.with_settings(moved)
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
        output_forms.check(Path(out), len(inputs) == 1 and not _is_listed(inputs[0], few=True))
    assumed = Priors.of(model.card.priors if priors is None else priors, classes)
    workers = Workers(jobs, scheduler, progress)
    longest = max_seconds or math.inf
    listener = Listener(model, workers, explain or bool(aim), aim, assumed, timeline, longest)
    model.components()

    loaders, few = (
        xcorpus.Components({k: v for k, v in (settings or {}).items() if k not in moved}),
        len(inputs) <= _FEW_FILES and not scheduler,
    )
    parts, order, notes, left_out = list[Judged](), list[int](), list[str](), dict[str, str]()
    for listed, group in itertools.groupby(enumerate(inputs, 1), lambda i: _is_listed(i[1], few)):
        first = len(order)
        if listed:
            given = xcorpus.load_inputs([each for _, each in group], loaders)
            reasons = (
                given.skipped["reason"].astype(TEXT) + ": " + given.skipped["detail"].astype(TEXT)
            )
            left_out |= zip(xcorpus.clip_names(given.skipped), reasons, strict=True)
            found, rows, given = listener.corpora(given)
            order += (first + np.argsort(rows, kind="stable")).tolist()
            notes += given.notes
        else:
            found = [
                p for number, each in group for p in listener.sound(Sound.of(each, number, rate))
            ]
            order += range(first, first + sum(len(part.places) for part in found))
        parts += found
    loaders.check_all_used()

    table = _table(parts, order, classes)
    if model.card.scale:
        table = table.drop(columns="emotion")
    table.attrs["rejected"] = left_out | _reasons(parts)
    table.attrs["warnings"] = model.card.warnings()
    table.attrs["notes"] = notes = notes + listener.notes
    if not model.card.scale:
        table.attrs["priors"] = dict(zip(classes, assumed.shares.tolist(), strict=True))
    if progress:
        screen.show_notes(notes)
        _say_how(model, assumed, parts, int(table.iloc[:, 1].count()))
    if out is not None and not read_nothing(table):  # which must not replace earlier results
        output_forms.save(table, model, assumed, Path(out))
    return table


def read_nothing(table: pd.DataFrame) -> bool:
    """Whether none of the audio behind what `predict` returned could be read."""
    reasons = table.attrs["rejected"].values()
    return not table.iloc[:, 1].count() and all(why.startswith("unreadable") for why in reasons)


def _is_listed(given: object, few: bool) -> bool:
    """Whether an input goes through the loaders and the workers."""
    if not isinstance(given, str | os.PathLike):
        return isinstance(given, pd.DataFrame)
    path = Path(given)
    return not (few and path.suffix.lower() in xcorpus.AUDIO_EXTENSIONS and path.is_file())


def _reasons(parts: Sequence[Judged]) -> dict[str, str]:
    """Say for each file or row why it has no emotion, or why some of its stretches have none."""
    places = dict.fromkeys(place for part in parts for place in part.places)
    rows, reasons = Counter(place.file for place in places), defaultdict(list)
    for (file, reason), count in Counter((p.file, p.reason) for p in places).items():
        if reason:
            reasons[file].append(
                reason if count == rows[file] else f"{reason}, in {count} of {rows[file]} rows"
            )
    return {file: "; ".join(own) for file, own in reasons.items()}


def _table(parts: Sequence[Judged], order: Sequence[int], classes: Sequence[str]) -> pd.DataFrame:
    places = [place for part in parts for place in part.places]
    places = [places[row] for row in order]
    shares = np.concatenate([np.zeros((0, len(classes))), *(part.shares for part in parts)])[order]
    emotions = [
        None if p.reason else classes[row.argmax()] for p, row in zip(places, shares, strict=True)
    ]
    columns: list[tuple[str, Any]] = [
        ("file", pd.array([place.file for place in places], TEXT)),
        ("emotion", pd.array(emotions, TEXT)),
        *zip(classes, shares.T, strict=True),
        ("start", np.array([place.start for place in places], float)),
        ("end", np.array([place.end for place in places], float)),
        ("speaker", pd.array([place.speaker for place in places], TEXT)),
        ("channel", pd.array([place.channel for place in places], TEXT)),
    ]
    table = pd.DataFrame(dict(enumerate(values for _, values in columns)))
    table.columns = pd.Index([name for name, _ in columns])
    if any(part.explained is not None for part in parts):
        words = [
            pd.DataFrame(index=range(len(p.places))) if p.explained is None else p.explained
            for p in parts
        ]
        table = table.join(pd.concat(words).iloc[list(order)].reset_index(drop=True))
    return table


def _say_how(model: Model, priors: Priors, parts: Sequence[Judged], judged: int) -> None:
    grouped = sum(int((part.trust >= 0.5).sum()) for part in parts)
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
