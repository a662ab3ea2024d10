"""SRT and WebVTT."""

import html
import io
import itertools
import re
from pathlib import Path

import webvtt

from xcorpus import XcError
from xcorpus_formats.tables.column_roles import some_of
from xcorpus_formats.tables.times import seconds
from xcorpus_recordings.turns.turn import Turn

_TIMING = re.compile(r"[\d:.,\s]*\d\s*-+>.*|\d+:\d.*-->.*")
_SPACER = re.compile(r"(?m)^(\d[\d:.]* --> .*\n) +\n(?!.*-->)(?=\S)")  # YouTube's empty top line
_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}")
_BRACKETED = re.compile(r"\[([^\[\]]{1,60})\]:\s*")  # WhisperX
_NAMED = re.compile(r"([^\W\d][^:!?]{0,59}):\s+")  # Zoom, and people
_ANSWER = re.compile(r".+ \(\d+%\)|-?\d+\.\d\d")  # as xc predict writes it


def subtitle_turns(path: Path, text: str, notes: list[str]) -> list[Turn]:
    """Read a turn for each cue. Its speaker is its voice tag, or a name before a colon."""
    form = path.suffix[1:].lower()
    text = _SPACER.sub(r"\1", text) if form == "vtt" else text
    lines = [line.strip() for line in text.strip().split("\n")]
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
    shown = [[words for line in cue.lines if (words := _plain(line))] for cue in cues]
    spoken = [lines[1:] for lines in shown] if answered else _without_rolled_lines(shown)
    turns = [
        Turn(
            seconds(cue.start) or 0.0,
            seconds(cue.end) or 0.0,
            _plain(cue.voice or ""),
            " ".join(new),
        ).checked(f"{path}, cue {number}")
        for number, (cue, old, new) in enumerate(zip(cues, shown, spoken, strict=True), start=1)
        if new or answered or not old
    ]
    if not answered and spoken != shown:
        notes.append("its subtitles roll, so each repeated line is read once")
    return turns if answered or any(turn.speaker for turn in turns) else _with_names(turns, notes)


def _plain(text: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", text)).split())


def _without_rolled_lines(cues: list[list[str]]) -> list[list[str]]:
    """In YouTube's captions most cues begin with the last line of the one before."""
    rests = [
        lines[1:] if lines[:1] == before[-1:] else lines
        for before, lines in itertools.pairwise([[], *cues])
    ]
    rolled = [rest for rest, lines in zip(rests, cues, strict=True) if rest != lines]
    return rests if 2 * len(rolled) > len(cues) and any(rolled) else cues


def _with_names(turns: list[Turn], notes: list[str]) -> list[Turn]:
    """A bare name holds until the next. WhisperX leaves its own out if it does not know."""
    names = _names([turn.text for turn in turns])
    if not any(names):
        if unused := [match[1] for turn in turns if (match := _NAMED.match(turn.text))]:
            notes.append(
                f"{some_of(list(dict.fromkeys(unused)))} before a colon is read as text, not as a "
                "speaker; for speakers, start most cues with a name"
            )
        return [_spoken_by(_BRACKETED.match(turn.text), turn) for turn in turns]
    named: list[Turn] = []
    for name, turn in zip(names, turns, strict=True):
        last = named[-1].speaker if named else ""
        named.append(_spoken_by(name, turn._replace(speaker=last)))
    if carried := sum(bool(turn.speaker) for turn in named) - sum(map(bool, names)):
        notes.append(f"the last name holds for cues without one: {carried} of {len(turns)}")
    return named


def _names(texts: list[str]) -> list[re.Match[str] | None]:
    """Words before a colon are names if most cues have them, or if they mark changes of speaker.

    For that they are capitalised, there are several, and the first cue has one.
    """
    matches = [_NAMED.match(text) for text in texts]
    if 2 * sum(map(bool, matches)) > len(texts):
        return matches
    capitalised = [
        match if match and not any(word[0].islower() for word in match[1].split()) else None
        for match in matches
    ]
    are_several = len({match[1] for match in capitalised if match}) > 1
    return capitalised if are_several and capitalised[0] else []


def _spoken_by(name: re.Match[str] | None, turn: Turn) -> Turn:
    return turn._replace(speaker=name[1].strip(), text=turn.text[name.end() :]) if name else turn
