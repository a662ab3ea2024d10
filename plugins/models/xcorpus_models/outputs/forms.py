"""Saves predictions in the form that the file's extension names."""

import html
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import xcorpus
from xcorpus import Components, XcError
from xcorpus_formats.annotations.tiers import text_tier
from xcorpus_models.outputs.summary import summary
from xcorpus_models.outputs.turns import Predictions


def check(path: Path, inputs: Sequence[Any], components: Components) -> None:
    """Raise `XcError` now if predictions for these inputs cannot be saved there."""
    if path.suffix.lower() not in _WRITERS:
        raise XcError(f"--out must end in .csv, .json, .TextGrid, .vtt or .html, unlike {path}.")
    if path.suffix.lower() in (".textgrid", ".vtt") and not _is_one_recording(inputs, components):
        raise XcError(
            f"A {path.suffix} file describes one recording. Name one audio file, or save as .csv, "
            ".json or .html."
        )
    xcorpus.check_file_free(path)


def check_summary(path: Path, out: Path | None) -> None:
    """Raise `XcError` now if the summary cannot be saved there."""
    if path.suffix.lower() != ".csv":
        raise XcError(f"--summary must end in .csv, unlike {path}.")
    if out and out.resolve() == path.resolve():
        raise XcError(f"--out and --summary both name {path}. Give each its own file.")
    xcorpus.check_file_free(path)


def save_summary(predictions: Predictions, path: Path) -> None:
    """Write a row for each recording and speaker."""
    with xcorpus.publishing_file(path) as draft:
        xcorpus.write_csv(summary(predictions), draft)


def save(predictions: Predictions, path: Path) -> None:
    """Write the file. One that xc did not write is never replaced."""
    with xcorpus.publishing_file(path) as draft:
        if write := _WRITERS[path.suffix.lower()]:
            draft.write_text(write(predictions, path), encoding="utf-8", newline="\n")
        else:
            xcorpus.write_csv(predictions.table, draft)


def _is_one_recording(inputs: Sequence[Any], components: Components) -> bool:
    given, *more = inputs
    if more or not isinstance(given, str | os.PathLike | pd.DataFrame):
        return not more
    return xcorpus.load_inputs([given], components).utterances["file"].nunique() == 1


def _json(predictions: Predictions, _: Path) -> str:
    table = predictions.table
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return json.dumps(rows, ensure_ascii=False, indent=1) + "\n"


def _vtt(predictions: Predictions, _: Path) -> str:
    def time(seconds: float) -> str:
        minutes, thousandths = divmod(round(1000 * seconds), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{thousandths / 1000:06.3f}"

    def text(words: str) -> str:
        return html.escape(" ".join(words.split()), quote=False)

    cues = [
        f"{time(turn.start)} --> {time(turn.end)}\n"
        f"{f'<v {text(turn.speaker)}>' if turn.speaker else ''}{text(turn.words)}\n"
        + (f"{text(turn.text)}\n" if turn.text.strip() else "")
        for recording in predictions.recordings()
        for turn in recording.turns
    ]
    return "\n".join(["WEBVTT\n", *cues])


def _text_grid(predictions: Predictions, _: Path) -> str:
    from praatio import textgrid
    from praatio.utilities import textgrid_io

    (recording,) = predictions.recordings()
    entries = {}
    for name, turns in recording.tiers().items():
        entries[name] = [(turn.start, turn.end, turn.label) for turn in turns]
        if said := [(turn.start, turn.end, turn.text) for turn in turns if turn.text.strip()]:
            entries[text_tier(name)] = said
    tiers = [
        {
            "class": textgrid.INTERVAL_TIER,
            "name": name,
            "xmin": 0.0,
            "xmax": recording.seconds,
            "entries": intervals,
        }
        for name, intervals in entries.items()
    ]
    grid = {"xmin": 0.0, "xmax": recording.seconds, "tiers": tiers}
    return str(textgrid_io.getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True))


def _page(predictions: Predictions, path: Path) -> str:
    from xcorpus_models.outputs.timeline_page import page

    return page(predictions, path.absolute().parent)


_WRITERS = {".csv": None, ".json": _json, ".textgrid": _text_grid, ".vtt": _vtt, ".html": _page}
