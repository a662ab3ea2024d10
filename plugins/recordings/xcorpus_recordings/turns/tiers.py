"""Turns from the tiers of Praat and ELAN, and from Audacity's labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from xcorpus import EMOTIONS, XcError
from xcorpus_formats.annotations import tiers
from xcorpus_formats.annotations.files import Mark
from xcorpus_formats.tables.column_roles import some_of
from xcorpus_recordings.turns.turn import Turn


def tier_turns(path: Path, marks: Sequence[Mark], named: str, notes: list[str]) -> Iterator[Turn]:
    """Read the named tiers, or else each speaker's own.

    A turn's speaker is its tier's participant, or whom a tier called `speaker` names, or else the
    tier's name.
    """
    marks = _without_silences(marks)
    if not marks:
        return
    chosen = tiers.named_tiers(marks, named, "turns.tiers") if named else []
    marks = _with_transcripts(marks, chosen)
    chosen = chosen or tiers.turn_tiers(marks)
    used = [mark for mark in marks if mark.tier in chosen]
    spoken = {mark.text for mark in used if not tiers.names_speakers(mark.tier)}
    if not named and spoken and spoken <= set(EMOTIONS):
        notes.append("its turns are labelled with emotions, which are not kept as text")
        used = [m if tiers.names_speakers(m.tier) else m._replace(text="") for m in used]
    if not any(map(tiers.is_interval, used)):
        raise XcError(f"{path} has only points or unaligned labels, and turns need intervals.")
    if not named and (others := sorted({mark.tier for mark in marks} - set(chosen))):
        notes.append(f"no turns are from the tiers {some_of(others)}; see --set turns.tiers")
    if not all(map(tiers.is_interval, used)):
        notes.append("its points and unaligned labels are not turns")
    speaking = tiers.speaker_marks(marks)
    for tier, start, end, text, participant in filter(tiers.is_interval, used):
        turn = Turn(start or 0.0, end or 0.0).checked(f"{path}, tier '{tier}'")
        if tiers.names_speakers(tier):
            yield turn._replace(speaker=text)
        else:
            speaker = participant or tiers.covering(speaking, turn.start, turn.end)
            owner = "" if tier == "silences" else tiers.tier_speaker(tier)
            yield turn._replace(speaker=speaker or owner, text=text)


def _without_silences(marks: Sequence[Mark]) -> list[Mark]:
    """Praat's tier `silences` marks speech as `sounding`, which is neither a name nor words."""
    worded = {mark.tier for mark in marks if mark.text not in ("silent", "sounding")}
    return [
        mark if mark.tier in worded else mark._replace(text="")
        for mark in marks
        if mark.tier in worded or mark.text == "sounding"
    ]


def _with_transcripts(marks: Sequence[Mark], named: Sequence[str]) -> list[Mark]:
    """Put the words that xc saved beside a tier in the place of its labels."""
    texts = defaultdict[str, dict[tuple[float | None, float | None], str]](dict)
    for mark in marks:
        texts[mark.tier][mark.start, mark.end] = mark.text
    text_tiers = tiers.text_tiers(marks)
    transcripts = {tier: texts[words] for tier, words in text_tiers.items()}
    merged = set(text_tiers.values()) - set(named)
    return [
        mark._replace(text=transcripts[mark.tier].get((mark.start, mark.end), ""))
        if mark.tier in transcripts
        else mark
        for mark in marks
        if mark.tier not in merged
    ]
