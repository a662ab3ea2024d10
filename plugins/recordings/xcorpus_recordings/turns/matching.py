"""Finds each recording's turns, in one file or among a folder's."""

import functools
import itertools
import math
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath, PureWindowsPath

from xcorpus import (
    SAMPLE_RATE,
    Segment,
    UnusableAudio,
    Workers,
    XcError,
    check_file_free,
    files_below,
)
from xcorpus_formats import is_audio
from xcorpus_recordings.recording import SoundRecording
from xcorpus_recordings.turns.reading import FORMS, read_turns
from xcorpus_recordings.turns.sides import with_channels
from xcorpus_recordings.turns.turn import NotTurns, Turn

_LANGUAGE = re.compile(r"\.[a-z]{2}(?:-\w+)?$|\.transcript$")  # as in talk.en.vtt
_SHORTEST = 0.001  # seconds that a turn of no length is given, so that it can be a row
_OVERRUN = 2  # seconds past the audio's end, beyond which a turn is more than imprecise

_ByRecording = dict[str, dict[str, list[Turn]]]  # by the bare name, and then as the file writes it


class TurnSource:
    """A file or folder of turns. No turns serve two recordings."""

    def __init__(self, path: Path, tiers: str) -> None:
        if not path.exists():
            raise XcError(f"--turns: there is no file or folder {path.absolute()}.")
        self._path, self._tiers = path, tiers
        self._served: dict[tuple[Path, str], str] = {}
        self._shared: dict[Path, _ByRecording] = {}
        self._first_fault = ""

    def segments(self, recording: SoundRecording) -> Iterator[Segment]:
        """Give its turns in order. Raises `UnusableAudio` if it has none that can be read."""
        try:
            file, turns = self._find(recording)
        except XcError as error:
            self._first_fault = self._first_fault or str(error)
            raise UnusableAudio("unreadable", f"no turns: {error}") from error
        other = self._served.setdefault((file, turns[0].recording), recording.name)
        if os.path.splitext(other)[0] != os.path.splitext(recording.name)[0]:  # noqa: PTH122
            raise XcError(
                f"The turns in {file} would serve both {other} and {recording.name}. Give --turns "
                "a folder with a file for each recording, under its name and subfolder."
            )
        turns = _within(_each_once(turns, recording.notes), recording)
        has_text = any(turn.text for turn in turns)
        for turn, channel in with_channels(sorted(turns, key=lambda turn: turn[:2]), recording):
            columns = {"text": turn.text or None} if has_text else {}
            yield Segment(
                turn.start,
                max(turn.end, round(turn.start + _SHORTEST, 9)),
                channel,
                unicodedata.normalize("NFC", turn.speaker) or None,
                columns | {name: cell or None for name, cell in turn.columns.items()},
                left_out="too short: the turn has no length" if turn.end == turn.start else None,
            )

    def check_used(self) -> None:
        """Raise `XcError` if no recording got turns."""
        if not self._served:
            raise XcError(
                self._first_fault
                or "--turns has no effect, as no input is a whole recording that can be read."
            )

    def _find(self, recording: SoundRecording) -> tuple[Path, list[Turn]]:
        """What `xc` wrote comes last, as it may be the output of this very command."""
        audio, faults = recording.name, list[NotTurns]()
        if self._path.is_file():
            if found := self._first_readable([self._path], recording, faults):
                return found
            raise faults[0]
        namesakes = [
            path
            for form in FORMS
            for path in self._by_name.get((_bare(audio), form), [])
            if not self._is_another_s(Path(path), audio)
        ]
        outputs = [path for path in namesakes if _is_output(Path(path))]
        users = _nearest(audio, [path for path in namesakes if path not in outputs])
        found = self._first_readable(users, recording, faults) or self._among_many(recording)
        if found and outputs:
            recording.notes.append("a file of its name that xc wrote is not read as its turns")
        found = found or self._first_readable(_nearest(audio, outputs), recording, faults)
        if not found:
            raise (
                faults[0] if faults else XcError(f"No file in {self._path} is named like {audio}.")
            )
        if not set(folders := self._folders(found[0])) <= set(Path(audio).parts):
            recording.notes.append(f"its turns are from the subfolder {Path(*folders)}")
        return found

    def _first_readable(
        self, namesakes: Sequence[str | Path], recording: SoundRecording, faults: list[NotTurns]
    ) -> tuple[Path, list[Turn]] | None:
        for at, file in enumerate(map(Path, namesakes)):
            try:
                turns = self._turns_in(file, recording, is_its_own=True)
            except NotTurns as error:
                faults.append(error)
                continue
            if not turns:
                raise XcError(f"{file} has no turns for {Path(recording.name).name}.")
            if others := [Path(other).suffix for other in namesakes[at + 1 :]]:
                choice = f"its turns are from the {file.suffix} file, not the {', '.join(others)}"
                recording.notes.append(choice)
            return file, turns
        return None

    def _among_many(self, recording: SoundRecording) -> tuple[Path, list[Turn]] | None:
        for file in self._of_many:
            turns = self._turns_in(file, recording, is_its_own=False)
            if turns and not self._is_another_s(file, recording.name):
                return file, turns
        return None

    def _turns_in(self, file: Path, recording: SoundRecording, *, is_its_own: bool) -> list[Turn]:
        """A recording's own file may call it anything, unless it holds several recordings."""
        if (grouped := self._shared.get(file)) is None:
            loader, grouped = recording.components.get("corpus", "table"), {}
            for turn in read_turns(file, recording.name, self._tiers, loader, recording.notes):
                name = turn.recording.partition("#t=")[0]
                listed = grouped.setdefault(_bare(name), {}).setdefault(name, [])
                listed.append(turn._replace(recording=name))
            if len(grouped) > 1 or not is_its_own:
                self._shared[file] = grouped
        named = grouped.get(_bare(recording.name)) or {}
        if not named and is_its_own and len(grouped) == 1:
            ((called, named),) = grouped.items()
            if called:
                recording.notes.append(f"its turns are those of '{called}' in {file.name}")
        return named[_nearest(recording.name, list(named))[0]] if named else []

    def _folders(self, file: Path) -> tuple[str, ...]:
        return file.parent.relative_to(self._path.absolute()).parts

    def _is_another_s(self, file: Path, audio: str) -> bool:
        """Whether its subfolders lead to another recording of this name, given or not."""
        folders, path = self._folders(file), Path(audio)
        runs = [folders[a:b] for a, b in itertools.combinations(range(len(folders) + 1), 2)]
        rivals = (
            Path(*path.parts[:start], *run, *path.parts[resume:])
            for run in runs
            if not set(run) <= set(path.parts)
            for start, resume in itertools.combinations_with_replacement(
                range(1, len(path.parts)), 2
            )
        )
        shared = len(set(folders) & set(path.parts))
        return any(
            len(set(folders) & set(rival.parts)) > shared and os.path.isfile(rival)  # noqa: PTH113
            for rival in rivals
        )

    @functools.cached_property
    def _files(self) -> list[Path]:
        files = [] if self._path.is_file() else files_below(self._path.absolute())
        return [file for file in files if file.suffix.lower() in FORMS]

    @functools.cached_property
    def _of_many(self) -> list[Path]:
        return [file for file in self._files if file.suffix.lower() in (".rttm", ".stm")]

    @functools.cached_property
    def _by_name(self) -> dict[tuple[str, str], list[str]]:
        exact, shortened = defaultdict(list), defaultdict(list)
        for file in self._files:
            exact[_bare(file.stem), file.suffix.lower()].append(str(file))
            shortened[_bare(_LANGUAGE.sub("", file.stem)), file.suffix.lower()].append(str(file))
        return shortened | exact


def _bare(name: str) -> str:
    """Drop the folders and an audio file's extension."""
    path = PureWindowsPath(unicodedata.normalize("NFC", name))
    return path.stem if is_audio(path) else path.name


def _nearest(audio: str, paths: Sequence[str]) -> list[str]:
    """Of paths with a recording's name, keep those whose folders are named most like its own."""
    folders = set(PurePath(audio).parent.parts)

    def likeness(path: str) -> tuple[int, int]:
        parts = set(PurePath(path).parent.parts)
        return len(parts & folders), -len(parts - folders)

    best = max(map(likeness, paths), default=None)
    nearest = [path for path in paths if likeness(path) == best]
    if len({PurePath(path).suffix for path in nearest}) < len(nearest):
        raise XcError(f"Both {nearest[0]} and {nearest[1]} could be for {audio}. Keep one.")
    return nearest


def _is_output(file: Path) -> bool:
    """Whether `xc` wrote it and nobody has edited it, which is when `xc` may replace it."""
    try:
        check_file_free(file)
    except (XcError, OSError):
        return False
    return True


def _each_once(turns: Sequence[Turn], notes: list[str]) -> list[Turn]:
    firsts = dict[tuple[float, float, str, str, str], Turn]()
    for turn in turns:
        firsts.setdefault((turn.start, turn.end, turn.speaker, turn.text, turn.channel), turn)
    if repeats := len(turns) - len(firsts):
        notes.append(f"a repeated turn is used once, which leaves out {repeats} of {len(turns)}")
    return list(firsts.values())


def _within(turns: list[Turn], recording: SoundRecording) -> list[Turn]:
    """Clip the turns that cannot be read because they end a little after the audio."""
    last, stated = max(turns, key=lambda turn: turn.end), recording.sound.info().seconds
    if stated is not None and last.end <= stated:
        return turns
    probe = replace(recording, workers=Workers())  # with notes and faults of its own
    if last.end < math.inf:
        fault = probe.read(Segment(last.start, last.end)).left_out or ""
        if not fault.startswith("unreadable"):
            return turns
    seconds = stated or sum(block.shape[1] for block in probe.blocks()) / SAMPLE_RATE
    end = math.floor(seconds * 1000) / 1000
    turns = [turn._replace(end=end) if turn.end == math.inf else turn for turn in turns]
    clipped = [
        turn._replace(end=end) if turn.start < end < turn.end <= end + _OVERRUN else turn
        for turn in turns
    ]
    if clipped != turns:
        recording.notes.append("a turn that ends a little after the audio is clipped to its end")
    return clipped
