"""`teach`: a round of asking for labels, learning from them, and saying what they show."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import xcorpus
from xcorpus import Workers, XcError, screen
from xcorpus_formats.annotations.turn_setting import with_turns
from xcorpus_models.model import Model
from xcorpus_models.model_file import load_model, save_model
from xcorpus_models.teaching import label_file
from xcorpus_models.teaching.collection import Collection
from xcorpus_models.teaching.estimates import FEWEST_CHECKS
from xcorpus_models.teaching.label_file import CHECK, Label
from xcorpus_models.teaching.lesson import FEWEST_OF_A_NEW_CLASS, Known, Lesson
from xcorpus_models.teaching.remembering import remembered
from xcorpus_recordings import Listener


class Round(NamedTuple):
    """What `teach` returns. Estimates have the columns `value`, `low` and `high`, from 0 to 1."""

    model: Model | None
    """Taught with all labels so far, if there are any."""
    asked: pd.DataFrame
    """The rows that were asked for."""
    checks: int
    checks_needed: int
    """How many more there must be before there are estimates."""
    accuracy: pd.DataFrame | None
    """`before` any teaching, and `after`."""
    shares: pd.DataFrame | None
    """Of each class, among the collection's stretches."""
    rejected: dict[str, str]
    """Why a file, or some of its stretches, is not in the collection."""
    notes: list[str]


@xcorpus.typed
def teach(
    model: Model | str | os.PathLike[str],
    *inputs: Any,
    labels: str | os.PathLike[str],
    ask: int | None = None,
    page: bool = False,
    out: str | os.PathLike[str] | None = None,
    seed: int = 0,
    timeline: bool | None = None,
    speakers: str | int | None = None,
    turns: str | os.PathLike[str] | None = None,
    segmenter: str | None = None,
    max_seconds: float | None = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Round:
    """Do what `xc teach` does. An input is a path or a DataFrame, as for `predict`.

    `ask` appends so many rows to the file `labels`, and `page` serves the labelling page until it
    is finished. `out` saves the model.
    """
    path, name = Path(labels), "a model" if isinstance(model, Model) else Path(model).name
    _check_request(inputs, path, ask=ask, page=page, seed=seed)
    if out is not None:
        xcorpus.check_file_free(Path(out))
        if Path(out).resolve() == path.resolve():
            raise XcError("--out and --labels name the same file. Give the model another name.")
    segmenter, settings = with_turns(turns, segmenter, settings)
    model = (model if isinstance(model, Model) else load_model(model)).taking(settings)[0]
    if model.card.scale:
        raise XcError("xc teach is for models of classes. This one gives ratings: use xc train.")
    notes = list[str]()
    rows = label_file.read(path, model.card.classes, notes)
    teaches = any(row.emotion if model.taught else row.has_class for row in rows)  # or removes
    if out is not None and not page and not teaches:
        raise XcError(f"No row of {path} has an emotion yet. Fill some in, and then use --out.")

    collection = remembered(
        model.parent,
        inputs,
        settings,
        workers := Workers(jobs, scheduler, progress),
        segmenter=segmenter,
        timeline=timeline,
        speakers=speakers,
        max_seconds=math.inf if max_seconds is None else max_seconds,
    )
    if not collection.stretches:
        why = "".join(f" {file}: {why}." for file, why in list(collection.rejected.items())[:3])
        raise XcError(f"The inputs hold no speech that the model can judge.{why}")
    lesson = Lesson(model, collection, seed)
    rows = lesson.distinct(rows)
    lesson.elsewhere = _elsewhere(lesson, workers, rows, notes)
    if page:
        from xcorpus_models.teaching.page import serve

        serve(lesson, path)
        rows = lesson.distinct(label_file.read(path, model.card.classes, []))

    known, asked = lesson.known(rows), lesson.ask(rows, ask) if ask else []
    taught = lesson.taught(known, name, path) if len(known.examples.labels) else None
    if out is not None:
        if not taught:
            why = "".join(f" {remark}" for remark in _remarks(model, rows, known))
            raise XcError(f"No row of {path} can be learnt from, so there is no model.{why}")
        save_model(taught, out)
    if asked:
        label_file.write(path, asked)
    if ask and len(asked) < ask:
        notes.append(f"Stretches that were left to ask about: {len(asked)}.")
    notes = collection.notes + notes + _remarks(model, rows, known)
    if progress:
        screen.show_notes(notes)
    checks, accuracy, shares = lesson.trust(known)
    needed, table = max(0, FEWEST_CHECKS - checks), label_file.as_table(asked)
    return Round(taught, table, checks, needed, accuracy, shares, collection.rejected, notes)


def _check_request(
    inputs: Sequence[Any], path: Path, *, ask: int | None, page: bool, seed: int
) -> None:
    if not all(isinstance(given, str | os.PathLike | pd.DataFrame) for given in inputs):
        raise XcError("A label names its file, so teach takes paths and tables. Save the audio.")
    if ask is not None and ask < 1:
        raise XcError(f"--ask must be 1 or more, not {ask}.")
    if seed < 0:
        raise XcError(f"--seed must be 0 or more, not {seed}.")
    if ask and page:
        raise XcError("--page asks for its own clips. Give either --page or --ask.")
    if ask or page:
        label_file.check_writable(path)
    elif not path.exists():
        raise XcError(f"There is no file {path}. Start one with --ask 20, or with --page.")


def _elsewhere(
    lesson: Lesson, workers: Workers, rows: Sequence[Label], notes: list[str]
) -> Collection | None:
    """Describe the labelled clips that are no stretches of the inputs.

    An unsure one counts too if the model may hold an earlier label for it.
    """
    outside = [row for row in rows if row.emotion and lesson.row_of(row.stretch) is None]
    others = [row for row in outside if row.has_class]
    if not lesson.model.taught:
        outside = others
    for row in others:
        if not os.path.isfile(row.stretch.file):  # noqa: PTH113
            raise XcError(
                f"{row.place}: there is no file {row.stretch.file}. Mend or clear the row."
            )
    if not (outside := [row for row in outside if Path(row.stretch.file).is_file()]):
        return None
    table = (
        label_file.as_table(outside).drop(columns=["emotion", "purpose"]).dropna(axis=1, how="all")
    )
    whole = Listener(lesson.model.components()[0], workers=workers, timeline=False)
    clips = Collection.of(lesson.model.parent, whole, [table])
    described, why = clips.rows(), "; ".join(dict.fromkeys(clips.rejected.values()))
    if lost := [row.place for row in others if row.stretch.key() not in described]:
        notes.append(f"These labels cannot be used: {'; '.join(lost)} ({why}).")
    if used := len(others) - len(lost):
        notes.append(
            f"Labelled rows that are not among the inputs' stretches: {used}. They are "
            "learnt from, but count neither as checks nor towards the shares."
        )
    return clips


def _remarks(model: Model, rows: Sequence[Label], known: Known) -> list[str]:
    remarks = [
        f"'{name}' is a new class, with {(known.examples.labels == at).sum()} of the labels."
        for at, name in enumerate(known.classes)
        if name not in model.card.classes
    ]
    for name in known.too_rare:
        place = next((row.place for row in rows if row.emotion == name), "An earlier label")
        remarks.append(
            f"{place}: '{name}' is not learnt, as a new class needs {FEWEST_OF_A_NEW_CLASS} "
            "labels. Mend it if it is a slip, or label another such clip."
        )
    if known.replaced:
        remarks.append(f"The model's labels that these rows replace or remove: {known.replaced}.")
    if empty := sum(not row.emotion for row in rows):
        remarks.append(f"Rows that were asked for earlier and are still empty: {empty}.")
    if unsure := sum(row.emotion == label_file.UNSURE for row in rows):
        remarks.append(f"Rows that are unsure, and are not learnt from: {unsure}.")
    if passed := sum(row.purpose == CHECK and row.emotion not in known.classes for row in rows):
        remarks.append(
            f"Checks without a class: {passed}. If those are the hard ones, the estimates flatter."
        )
    return remarks
