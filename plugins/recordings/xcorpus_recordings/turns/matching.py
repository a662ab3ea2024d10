"""Finds each recording's turns, in one file or among a folder's."""

import functools
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath, PureWindowsPath

from xcorpus import Segment, UnusableAudio, XcError, files_below
from xcorpus_formats import is_audio
from xcorpus_formats.tables.channels import NAMED
from xcorpus_recordings.recording import SoundRecording
from xcorpus_recordings.turns.reading import FORMS, read_turns
from xcorpus_recordings.turns.turn import NotTurns, Turn

_LANGUAGE = re.compile(r"\.[a-z]{2}(?:-\w+)?$|\.transcript$")  # as in talk.en.vtt
_SHORTEST = 0.001  # seconds that a turn of no length is given, so that it can be a row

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
        channels = _channels(turns, recording)
        has_text = any(turn.text for turn in turns)
        for turn in sorted(turns, key=lambda turn: turn[:2]):
            columns = {"text": turn.text or None} if has_text else {}
            yield Segment(
                turn.start,
                max(turn.end, round(turn.start + _SHORTEST, 9)),
                channels.get(turn.channel),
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
        audio, faults = recording.name, []
        namesakes = [self._path] if self._path.is_file() else self._namesakes(audio)
        for at, file in enumerate(namesakes):
            try:
                turns = self._turns_in(file, recording, is_its_own=True)
            except NotTurns as error:
                faults.append(error)
                continue
            if not turns:
                raise XcError(f"{file} has no turns for {Path(audio).name}.")
            if others := [other.suffix for other in namesakes[at + 1 :]]:
                choice = f"its turns are from the {file.suffix} file, not the {', '.join(others)}"
                recording.notes.append(choice)
            return file, turns
        for file in self._of_many:
            if turns := self._turns_in(file, recording, is_its_own=False):
                return file, turns
        raise faults[0] if faults else XcError(f"No file in {self._path} is named like {audio}.")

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

    def _namesakes(self, audio: str) -> list[Path]:
        paths = [path for form in FORMS for path in self._by_name.get((_bare(audio), form), [])]
        return list(map(Path, _nearest(audio, paths)))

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


def _channels(turns: Sequence[Turn], recording: SoundRecording) -> dict[str, int]:
    """Place each named channel. RTTM and STM write `1` or `A` throughout for any recording."""
    written = {turn.channel for turn in turns} - {""}
    places = {lane.name: at for at, lane in enumerate(recording.lanes)}
    if written <= places.keys():
        return {name: places[name] for name in written}
    if len(written) == 1 or len(recording.lanes) == 1:
        return {}
    first = 0 if "0" in written else 1
    channels = {n: int(n) - first if n.isdecimal() else NAMED.get(n.lower(), -1) for n in written}
    if not all(channel in range(len(recording.lanes)) for channel in channels.values()):
        detail = f"its turns name the channels {', '.join(sorted(written))}"
        raise UnusableAudio("unreadable", f"{detail}, and it has {len(recording.lanes)}")
    return channels
