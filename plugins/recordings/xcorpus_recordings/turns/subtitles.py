"""SRT and WebVTT."""

import html
import io
import itertools
import re
from pathlib import Path

import webvtt

from xcorpus import XcError
from xcorpus_formats.tables.times import seconds
from xcorpus_recordings.turns.turn import Turn

_TIMING = re.compile(r"[\d:.,\s]*\d\s*-+>.*|\d+:\d.*-->.*")
_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}")
_BRACKETED = re.compile(r"\[([^\[\]]{1,60})\]:\s*")  # WhisperX
_NAMED = re.compile(r"([^\W\d][^:!?]{0,59}):\s+")  # Zoom, and people
_ANSWER = re.compile(r".+ \(\d+%\)|-?\d+\.\d\d")  # as xc predict writes it


def subtitle_turns(path: Path, text: str) -> list[Turn]:
    """Read a turn for each cue. Its speaker is its voice tag, or a name before a colon."""
    form, lines = path.suffix[1:].lower(), [line.strip() for line in text.strip().split("\n")]
    timings = [line for line in lines if _TIMING.fullmatch(line)]
    # The library drops an SRT cue without words, which Whisper writes now and then.
    text = "".join(
        f"{line}\n<i></i>\n" if not after and _TIMING.fullmatch(line) else f"{line}\n"
        for line, after in itertools.pairwise([*lines, ""])
    )
    try:
        cues = webvtt.from_buffer(io.StringIO(text), format=form).captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise XcError(f"{path} is not in {form.upper()} form ({error}). Save it again.") from error
    if len(cues) < len(timings):  # the library passes over what it cannot read
        raise XcError(
            f"Only {len(cues)} of the {len(timings)} cues in {path} can be read. Each needs a "
            "blank line before it, times with hours, minutes and seconds, and in SRT a number."
        )
    answered = all(cue.lines and _ANSWER.fullmatch(_plain(cue.lines[0])) for cue in cues)
    turns = [
        Turn(
            seconds(cue.start) or 0.0,
            seconds(cue.end) or 0.0,
            _plain(cue.voice or ""),
            _plain(" ".join(cue.lines[1:] if answered else cue.lines)),
        ).checked(f"{path}, cue {number}")
        for number, cue in enumerate(cues, start=1)
    ]
    return turns if answered or any(turn.speaker for turn in turns) else _with_names(turns)


def _plain(text: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", text)).split())


def _with_names(turns: list[Turn]) -> list[Turn]:
    """Bare words before a colon are a name only if most cues start that way."""
    named = sum(bool(_NAMED.match(turn.text)) for turn in turns)
    prefix = _NAMED if 2 * named > len(turns) else _BRACKETED
    return [
        turn._replace(speaker=match[1].strip(), text=turn.text[match.end() :])
        if (match := prefix.match(turn.text))
        else turn
        for turn in turns
    ]
