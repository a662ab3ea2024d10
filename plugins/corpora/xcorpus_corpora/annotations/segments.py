"""Makes segments of annotation files: which tier holds the labels, and who is speaking."""

import bisect
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from xcorpus import Clip, XcError
from xcorpus_corpora.annotations.files import Annotation, Mark, read_annotation
from xcorpus_corpora.mappings.default import is_emotion
from xcorpus_corpora.tables.column_roles import role_of, some_of
from xcorpus_corpora.tables.file_cells import Finder

_VIDEOS = (".mp4", ".mov", ".mpg", ".mpeg", ".mkv", ".avi", ".webm")  # cameras share one sound
_EMOTION_TIER = re.compile(r"(?i)(?<![a-z])(?:emo(?:tions?|tionen)?|affect)(?![a-z])")


def annotated_clips(
    files: Iterable[Path], tiers: str | None, encoding: str | None, setting: str
) -> list[Clip]:
    """List the labelled stretches of each annotation file's audio. Other files are passed over.

    `tiers` names the tiers of labels, separated by commas, and `setting` is how users give it.
    """
    annotations = {
        file: read for file in files if (read := read_annotation(file, encoding)) is not None
    }
    marks = [mark for read in annotations.values() for mark in read.marks]
    if not marks:
        return []
    chosen = _named_tiers(marks, tiers, setting) if tiers else _default_tiers(marks, setting)
    finder, clips = Finder(Path()), list[Clip]()
    for file, annotation in annotations.items():
        audios = _audio(file, annotation, finder)
        present = list(filter(os.path.isfile, audios))
        for clip in _clips(file, present[0], annotation.marks, chosen):
            audio = _speakers_audio(file, list(audios), present, clip)
            start, end = (
                time if time is None else round(time + audios[audio], 9)
                for time in (clip.start, clip.end)
            )
            clips.append(clip._replace(file=audio, start=start, end=end))
    return clips


def label_tiers(marks: Iterable[Mark]) -> list[str]:
    """Name the tiers that are called after emotion, or else those that mostly hold emotions."""
    texts = defaultdict[str, Counter[str]](Counter)
    for mark in marks:
        texts[mark.tier][mark.text] += 1
    return [tier for tier in texts if _EMOTION_TIER.search(tier)] or [
        tier
        for tier, counts in texts.items()
        if 2 * sum(count for text, count in counts.items() if is_emotion(text)) >= counts.total()
    ]


def _named_tiers(marks: Sequence[Mark], tiers: str, setting: str) -> list[str]:
    present = list(dict.fromkeys(mark.tier for mark in marks))
    chosen = []
    for name in [tiers] if tiers in present else [name.strip() for name in tiers.split(",")]:
        if not (namesakes := [tier for tier in present if tier.casefold() == name.casefold()]):
            raise XcError(
                f"--set {setting}: no tier '{name}' has text. These do: {some_of(present)}."
            )
        chosen += namesakes
    return chosen


def _default_tiers(marks: Sequence[Mark], setting: str) -> list[str]:
    present = list(dict.fromkeys(mark.tier for mark in marks))
    others = [tier for tier in present if role_of(tier.casefold(), {}) != "speaker"]
    named = [tier for tier in others if role_of(tier.casefold(), {}) == "emotion"]
    chosen = label_tiers(marks) or named or [tier for tier in others if not tier]
    speakers = {(mark.tier, mark.speaker) for mark in marks if mark.tier in chosen}
    one_each = all(who for _, who in speakers) and len({w for _, w in speakers}) == len(speakers)
    if len({tier.casefold() for tier in chosen}) == 1 or (chosen and one_each):
        return chosen
    raise XcError(
        f"It is not clear which tier holds the labels: {some_of(chosen or present)}. Say so with "
        f"--set {setting}=TIER, or, for a tier of each speaker, with --set {setting}=TIER,TIER."
    )


def _audio(file: Path, annotation: Annotation, finder: Finder) -> dict[Path, float]:
    """Give the recordings that an ELAN file links, with their shifts, or else its namesake."""
    linked: dict[Path, float] = {}
    for medium in annotation.media:
        paths = [Path(os.path.normpath(file.parent / link)) for link in medium.links]
        for path in [*filter(os.path.isfile, paths), *paths][:1]:
            linked.setdefault(path, medium.shift)
    if any(map(os.path.isfile, linked)):
        return {path: shift for path, shift in linked.items() if not os.path.isdir(path)}  # noqa: PTH112
    audio = finder.beside(file) or file
    return {audio: next((shift for path, shift in linked.items() if path.stem == audio.stem), 0.0)}


def _speakers_audio(file: Path, linked: Sequence[Path], audios: Sequence[Path], clip: Clip) -> Path:
    """Of several sound files, take the one that is named after the speaker, even if it is lost."""
    sounds = [audio for audio in linked if audio.suffix == audios[0].suffix]
    if clip.left_out or audios[0].suffix.lower() in _VIDEOS:
        return audios[0]
    name = rf"(?<![^\W_]){re.escape(clip.speaker or '?')}(?![^\W_])"
    if len(named := [audio for audio in sounds if re.search(name, audio.stem, re.IGNORECASE)]) == 1:
        return named[0]
    if len(sounds := [audio for audio in sounds if audio in audios]) == 1:
        return sounds[0]
    raise XcError(
        f"{file} links {some_of([audio.name for audio in sounds])}, and it is not clear which "
        f"holds {clip.speaker or 'the speaker'}. Name each after its tier's participant, or link "
        "only one."
    )


def _clips(
    file: Path, audio: Path, marks: Sequence[Mark], tiers: Collection[str]
) -> Iterator[Clip]:
    labels = [mark for mark in marks if mark.tier in tiers]
    if audio == file or not labels:
        why = "no audio file of its name is beside it" if labels else "it has no label"
        yield Clip(
            audio, None, None, left_out=why if audio == file else f"{file.name} has no label"
        )
        return
    turns = sorted(
        (mark.start, mark.end, mark.text)
        for mark in marks
        if mark.start is not None and mark.end and role_of(mark.tier.casefold(), {}) == "speaker"
    )
    several = len({tier.casefold() for tier in tiers}) > 1
    for tier, start, end, text, speaker in labels:
        if start is None or end is None or end <= start:
            why = f"a point or an unaligned label in {file.name}, not a stretch of time"
            yield Clip(audio, speaker or None, text, start, left_out=why)
            continue
        speaker = speaker or _speaking(turns, start, end) or (tier if several else "")
        yield Clip(audio, unicodedata.normalize("NFC", speaker) or None, text, start, end)


def _speaking(turns: Sequence[tuple[float, float, str]], start: float, end: float) -> str:
    """Say whose turns cover most of a stretch."""
    first, last = bisect.bisect(turns, (start,)), bisect.bisect(turns, (end,))
    shares = defaultdict[str, float](float)
    for begins, ends, speaker in turns[max(0, first - 1) : last]:
        shares[speaker] += max(0.0, min(end, ends) - max(start, begins))
    return max(shares, key=shares.__getitem__) if any(shares.values()) else ""
