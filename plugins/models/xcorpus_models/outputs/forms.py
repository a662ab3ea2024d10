"""Saves predictions in the form that the file's extension names."""

import html
import json
import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

import xcorpus
import xcorpus_formats
from xcorpus import XcError
from xcorpus_models.outputs.turns import Predictions


def check(path: Path, inputs: Sequence[object]) -> None:
    """Raise `XcError` now if predictions for these inputs cannot be saved there."""
    if path.suffix.lower() not in _WRITERS:
        raise XcError(f"--out must end in .csv, .json, .TextGrid, .vtt or .html, unlike {path}.")
    given, *more = inputs
    if isinstance(given, str | os.PathLike):
        single = Path(given).is_file() and xcorpus_formats.is_audio(Path(given))
    else:
        single = not isinstance(given, pd.DataFrame)
    if path.suffix.lower() in (".textgrid", ".vtt") and (more or not single):
        raise XcError(
            f"A {path.suffix} file describes one recording. Name one audio file, or save as .csv, "
            ".json or .html."
        )
    xcorpus.check_file_free(path)


def save(predictions: Predictions, path: Path) -> None:
    """Write the file. One that xc did not write is never replaced."""
    with xcorpus.publishing_file(path) as draft:
        if write := _WRITERS[path.suffix.lower()]:
            draft.write_text(write(predictions, path), encoding="utf-8", newline="\n")
        else:
            xcorpus.write_csv(predictions.table, draft)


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
        for recording in predictions.recordings()
        for turn in recording.turns
    ]
    return "\n".join(["WEBVTT\n", *cues])


def _text_grid(predictions: Predictions, _: Path) -> str:
    from praatio import textgrid
    from praatio.utilities import textgrid_io

    (recording,) = predictions.recordings()
    tiers = [
        {
            "class": textgrid.INTERVAL_TIER,
            "name": name,
            "xmin": 0.0,
            "xmax": recording.seconds,
            "entries": [(turn.start, turn.end, turn.label) for turn in turns],
        }
        for name, turns in recording.tiers().items()
    ]
    grid = {"xmin": 0.0, "xmax": recording.seconds, "tiers": tiers}
    return str(textgrid_io.getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True))


def _page(predictions: Predictions, path: Path) -> str:
    from xcorpus_models.outputs.timeline_page import page

    return page(predictions, path.absolute().parent)


_WRITERS = {".csv": None, ".json": _json, ".textgrid": _text_grid, ".vtt": _vtt, ".html": _page}
