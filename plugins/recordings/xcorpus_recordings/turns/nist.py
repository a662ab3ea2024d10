"""NIST's RTTM and STM, whose lines name their recordings."""

import re
from collections.abc import Iterator
from pathlib import Path

from xcorpus import XcError
from xcorpus_recordings.turns.turn import Turn

_RTTM = re.compile(  # pyannote writes the spaces in names as they are
    r"SPEAKER\s+(?P<recording>.+?)\s+(?P<channel>\S+)\s+(?P<start>\S+)\s+(?P<length>\S+)"
    r"\s+(?P<text><NA>|[^\d\s<]\S*)\s+(?:<NA>|lex|unknown)\s+(?P<speaker><NA>|[^<]+?)"
    r"(?:\s+(?:<NA>|[\d.]+)){0,2}"
)
_OTHER_RTTM = re.compile(
    r"(?:SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|(?:NON-)?LEX(?:EME)?|NON-SPEECH|FILLER|EDIT|IP|SU"
    r"|CB|A/P)\s"
)
_STM = re.compile(
    r"(?P<recording>\S+)\s+(?P<channel>\S+)\s+(?P<speaker>\S+)\s+(?P<start>\S+)\s+(?P<end>\S+)"
    r"\s*(?:<(?!unk>)[^>\s]*>)?\s*(?P<text>.*)"
)
_UNSCORED = re.compile("(?i)inter_?segment_gap|excluded_region|ignore_time_segment_in_scoring")


def rttm_turns(path: Path, text: str) -> Iterator[Turn]:
    """Read the lines of type SPEAKER."""
    example = "SPEAKER talk 1 0.5 2.0 <NA> <NA> ann <NA> <NA>"
    for place, line in _lines(path, text):
        if not _OTHER_RTTM.match(line):
            yield _turn(_RTTM, line, place, example)


def stm_turns(path: Path, text: str) -> Iterator[Turn]:
    """Read all lines but those that mark a gap."""
    for place, line in _lines(path, text):
        turn = _turn(_STM, line, place, "talk 1 ann 0.5 2.5 some words")
        if not (_UNSCORED.fullmatch(turn.speaker) or _UNSCORED.fullmatch(turn.text)):
            yield turn


def _lines(path: Path, text: str) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if line and not line.startswith((";", "#")):
            yield f"{path}, line {number}", line


def _turn(form: re.Pattern[str], line: str, place: str, example: str) -> Turn:
    match = form.fullmatch(line)
    cells = {k: "" if v == "<NA>" else v for k, v in (match.groupdict() if match else {}).items()}
    try:
        start = float(cells.pop("start"))
        end = float(cells.pop("end")) if "end" in cells else start + float(cells.pop("length"))
    except (KeyError, ValueError) as error:
        raise XcError(f"{place} is not a line such as '{example}'.") from error
    turn = Turn(start, round(end, 9), cells["speaker"], cells["text"])
    return turn._replace(recording=cells["recording"], channel=cells["channel"]).checked(place)
