"""Saves predictions in the form that the file's extension names."""

import html
import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd

import xcorpus
from xcorpus import XcError
from xcorpus_models.model import Model
from xcorpus_models.outputs.turns import recordings
from xcorpus_models.priors import Priors


def check(path: Path, single: bool) -> None:
    """Raise `XcError` now if predictions cannot be saved there. `single` says: of one recording."""
    if path.suffix.lower() not in _WRITERS:
        raise XcError(f"--out must end in .csv, .json, .TextGrid, .vtt or .html, unlike {path}.")
    if path.suffix.lower() in (".textgrid", ".vtt") and not single:
        raise XcError(
            f"A {path.suffix} file describes one recording. Name one audio file, or save as .csv, "
            ".json or .html."
        )
    xcorpus.check_file_free(path)


def save(table: pd.DataFrame, model: Model, priors: Priors, path: Path) -> None:
    """Write the file. One that xc did not write is never replaced."""
    with xcorpus.publishing_file(path) as draft:
        if write := _WRITERS[path.suffix.lower()]:
            draft.write_text(write(table, model, priors, path), encoding="utf-8", newline="\n")
        else:
            xcorpus.write_csv(table, draft)


def _json(table: pd.DataFrame, *_: object) -> str:
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return json.dumps(rows, ensure_ascii=False, indent=1) + "\n"


def _vtt(table: pd.DataFrame, model: Model, *_: object) -> str:
    def time(seconds: float) -> str:
        minutes, thousandths = divmod(round(1000 * seconds), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{thousandths / 1000:06.3f}"

    def text(words: str) -> str:
        return html.escape(" ".join(words.split()), quote=False)

    cues = [
        f"{time(turn.start)} --> "
        f"{time(turn.end)}\n"
        f"{f'<v {text(turn.speaker)}>' * bool(turn.speaker)}"
        f"{text(turn.words)}\n"
        for recording in recordings(table, model)
        for turn in recording.turns
    ]
    return "\n".join(["WEBVTT\n", *cues])


def _text_grid(table: pd.DataFrame, model: Model, *_: object) -> str:
    from praatio import textgrid
    from praatio.utilities import textgrid_io

    (recording,) = recordings(table, model)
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


def _page(table: pd.DataFrame, model: Model, priors: Priors, path: Path) -> str:
    from xcorpus_models.outputs.timeline_page import page

    return page(
        recordings(table, model), model, priors, path.absolute().parent, table.attrs["rejected"]
    )


_WRITERS: dict[str, Callable[[pd.DataFrame, Model, Priors, Path], str] | None] = {
    ".csv": None,
    ".json": _json,
    ".textgrid": _text_grid,
    ".vtt": _vtt,
    ".html": _page,
}
