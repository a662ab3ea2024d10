"""Says on which of a recording's channels each turn lies."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xcorpus import MIX, SAMPLE_RATE, UnusableAudio, Workers
from xcorpus_formats.tables.channels import NAMED
from xcorpus_recordings.recording import SoundRecording
from xcorpus_recordings.turns.turn import Turn

_FRAME = 256  # samples
_SILENT = 0.01  # of the strongest channel's energy, below which another does not hold the turn


def with_channels(
    turns: Sequence[Turn], recording: SoundRecording
) -> list[tuple[Turn, int | None]]:
    """Give each turn its lane, if known. A recording that is one side gets only that side's."""
    side = recording.sound.channel
    if side == MIX:
        return [(turn, None) for turn in turns]
    whole = replace(recording, sound=replace(recording.sound, channel=None), workers=Workers())
    if len(whole.lanes) == 1:
        return [(turn, None) for turn in turns]
    lanes: Sequence[int | None] = [None] * len(turns)
    if named := _named(turns, whole):
        lanes = [named.get(turn.channel) for turn in turns]
    elif any(turn.speaker for turn in turns) and _channels_differ(whole):
        lanes = _strongest(turns, whole)
        recording.notes.append(
            "its channels differ and its turns do not tell them apart, so each speaker is heard "
            "on the channel where their turns are strongest"
        )
    placed = list(zip(turns, lanes, strict=True))
    if side is None:
        return placed
    kept = [turn for turn, at in placed if at is None or whole.lanes[at].number == side]
    if len(kept) < len(turns):
        recording.notes.append("a row that names a channel gets only that channel's turns")
    return [(turn, None) for turn in kept]


def _named(turns: Sequence[Turn], recording: SoundRecording) -> dict[str, int]:
    """Place each named channel. RTTM and STM write `1` or `A` throughout for any recording."""
    written = {turn.channel for turn in turns} - {""}
    places = {lane.name: at for at, lane in enumerate(recording.lanes)}
    if written <= places.keys():
        return {name: places[name] for name in written}
    first = 0 if "0" in written else 1
    channels = {n: int(n) - first if n.isdecimal() else NAMED.get(n.lower(), -1) for n in written}
    if len(written) == 1 and max(channels.values()) < 1 and min(written).lower() != "left":
        return {}
    if not all(channel in range(len(recording.lanes)) for channel in channels.values()):
        detail = f"its turns name the channels {', '.join(sorted(written))}"
        raise UnusableAudio("unreadable", f"{detail}, and it has {len(recording.lanes)}")
    return channels


def _channels_differ(recording: SoundRecording) -> bool:
    with contextlib.suppress(UnusableAudio):
        return recording.sound.info().tracks > 1 or not recording.sound.is_one_sound()
    return True


def _strongest(turns: Sequence[Turn], recording: SoundRecording) -> list[int | None]:
    """Go by where a speaker talks alone. A turn in which that channel is silent gets none."""
    pieces = [
        np.add.reduceat(block**2, range(0, block.shape[1], _FRAME), axis=1)
        for block in recording.blocks()
    ]
    energy = np.hstack([np.zeros((len(recording.lanes), 0)), *pieces])
    spans = [slice(*(round(time * SAMPLE_RATE / _FRAME) for time in turn[:2])) for turn in turns]
    talks = {turn.speaker: np.zeros(energy.shape[1], bool) for turn in turns}
    for turn, span in zip(turns, spans, strict=True):
        talks[turn.speaker][span] = True
    is_alone, lanes = np.sum(list(talks.values()), axis=0) == 1, {}
    for speaker, frames in talks.items():
        telling = frames & is_alone if energy[:, frames & is_alone].any() else frames
        lanes[speaker] = int(energy[:, telling].sum(axis=1).argmax())
    placed = list[int | None]()
    for turn, span in zip(turns, spans, strict=True):
        lane, levels = lanes[turn.speaker], energy[:, span].sum(axis=1)
        placed.append(lane if turn.speaker and levels[lane] >= _SILENT * levels.max() else None)
    return placed
