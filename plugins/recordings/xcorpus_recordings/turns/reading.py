"""Which reader a file of turns needs."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

from xcorpus import read_text
from xcorpus_formats import is_table
from xcorpus_formats.annotations.files import read_annotation
from xcorpus_recordings.turns import nist, subtitles, transcripts
from xcorpus_recordings.turns.tiers import tier_turns
from xcorpus_recordings.turns.turn import NotTurns, Turn

FORMS = (".eaf", ".textgrid", ".stm", ".rttm", ".json", ".vtt", ".srt", ".tsv", ".csv", ".txt")
"""What a folder is searched for, the most telling first."""


def read_turns(path: Path, audio: str, tiers: str, loader: Any, notes: list[str]) -> list[Turn]:
    """Read a file's turns. `loader` is the `table` loader, whose settings hold for it."""
    form = path.suffix.lower()
    text_readers: dict[str, Callable[[Path, str], Iterable[Turn]]] = {
        ".rttm": nist.rttm_turns,
        ".stm": nist.stm_turns,
        ".srt": partial(subtitles.subtitle_turns, notes=notes),
        ".vtt": partial(subtitles.subtitle_turns, notes=notes),
        ".json": partial(transcripts.json_turns, audio=audio),
    }
    if reader := text_readers.get(form):
        text, guess = read_text(path, loader.encoding)
        if guess:
            notes.append(f"its turns are not Unicode, and were read as {guess}; see table.encoding")
        return list(reader(path, text)) if text.strip() else []
    if is_table(path):
        try:
            turns = list(transcripts.table_turns(path, loader))
        except NotTurns:
            if form not in FORMS or not read_annotation(path, loader.encoding):
                raise
        else:
            if not (turns and "tier" in turns[0].columns):  # Praat's table
                return turns
    elif form not in FORMS:
        raise NotTurns(f"A file of turns ends in one of {', '.join(FORMS)}, unlike {path}.")
    if not (annotation := read_annotation(path, loader.encoding, loader.time_unit)):
        raise NotTurns(f"{path} has no times.")
    shifts = (
        medium.shift
        for medium in annotation.media
        if any(PureWindowsPath(link).name == Path(audio).name for link in medium.links)
    )
    shift = next(shifts, 0.0)
    return [
        turn._replace(start=round(turn.start + shift, 9), end=round(turn.end + shift, 9))
        for turn in tier_turns(path, annotation.marks, tiers, notes)
    ]
