"""Makes segments of annotation files: which tier holds the labels, and who is speaking."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from xcorpus import Clip, XcError
from xcorpus_corpora.mappings.default import is_emotion
from xcorpus_corpora.tables.file_cells import Finder
from xcorpus_formats.annotations.files import Annotation, Mark, read_annotation
from xcorpus_formats.annotations.tiers import (
    OVERLAP,
    covering,
    named_tiers,
    names_speakers,
    speaker_marks,
    text_tier,
    turn_tiers,
)
from xcorpus_formats.folders import UnlabelledTiers
from xcorpus_formats.tables.column_roles import role_of, some_of

_VIDEOS = (".mp4", ".mov", ".mpg", ".mpeg", ".mkv", ".avi", ".webm")  # cameras share one sound
_EMOTION_TIER = re.compile(r"(?i)(?<![a-z])(?:emo(?:tions?|tionen)?|affect)(?![a-z])")

_Columns = dict[Mark, dict[str, str]]


def annotated_clips(
    files: Iterable[Path],
    tiers: str | None,
    encoding: str | None,
    setting: str,
    unit: str | None = None,
) -> list[Clip]:
    """List the labelled stretches of each annotation file's audio. Other files are passed over.

    `tiers` names the tiers of labels, separated by commas, and `setting` is how users give it. If
    it is empty, no labels are needed, so that any tiers of turns will do.
    """
    annotations = {
        file: read for file in files if (read := read_annotation(file, encoding, unit)) is not None
    }
    marks = [mark for read in annotations.values() for mark in read.marks]
    if not marks:
        return []
    chosen = (
        named_tiers(marks, tiers, setting)
        if tiers
        else _default_tiers(marks, setting, needs_labels=tiers is None)
    )
    finder, clips = Finder(Path()), list[Clip]()
    for file, annotation in annotations.items():
        audios = _audio(file, annotation, finder)
        present = list(filter(os.path.isfile, audios))
        said = _said(file, annotation.marks, chosen, needs_labels=tiers != "")
        for clip in _clips(file, present[0], annotation.marks, chosen, said):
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


def _default_tiers(marks: Sequence[Mark], setting: str, *, needs_labels: bool) -> list[str]:
    present = list(dict.fromkeys(mark.tier for mark in marks))
    others = [tier for tier in present if not names_speakers(tier)]
    named = [tier for tier in others if role_of(tier.casefold()) == "emotion"]
    chosen = label_tiers(marks) or named or [tier for tier in others if not tier]
    speakers = {(mark.tier, mark.speaker) for mark in marks if mark.tier in chosen}
    one_each = all(who for _, who in speakers) and len({w for _, w in speakers}) == len(speakers)
    if len({tier.casefold() for tier in chosen}) == 1 or (chosen and one_each):
        return chosen
    if not needs_labels:
        return turn_tiers(marks) or present
    raise (XcError if chosen else UnlabelledTiers)(
        f"It is not clear which tier holds the labels: {some_of(chosen or present)}. Say so with "
        f"--set {setting}=TIER, or, for a tier of each speaker, with --set {setting}=TIER,TIER."
    )


def _said(
    file: Path, marks: Sequence[Mark], chosen: Collection[str], *, needs_labels: bool
) -> _Columns:
    """Give each chosen mark its words as `text`. Without labels, a table keeps all its columns."""
    beside = defaultdict[tuple[float | None, float | None, str], dict[str, str]](dict)
    for mark in marks:
        beside[mark.start, mark.end, mark.speaker][mark.tier] = mark.text
    labels, said = chosen if needs_labels else label_tiers(marks), {}
    for mark in (mark for mark in marks if mark.tier in chosen):
        tiers = beside[mark.start, mark.end, mark.speaker]
        if not needs_labels and mark.tier and file.suffix.lower() in (".csv", ".tsv"):
            said[mark] = tiers | {mark.tier: mark.text}
        elif mark.tier not in labels:
            said[mark] = {"text": tiers.get(text_tier(mark.tier), mark.text)}
        elif words := [name for name in (text_tier(mark.tier), "text") if name in tiers]:
            said[mark] = {} if words[0] in labels else {"text": tiers[words[0]]}
    return said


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
    file: Path, audio: Path, marks: Sequence[Mark], tiers: Collection[str], said: _Columns
) -> Iterator[Clip]:
    labels = [mark for mark in marks if mark.tier in tiers]
    if audio == file or not labels:
        why = "no audio file of its name is beside it" if labels else "it has no label"
        yield Clip(
            audio, None, None, left_out=why if audio == file else f"{file.name} has no label"
        )
        return
    turns = speaker_marks(marks)
    several = len({tier.casefold() for tier in tiers}) > 1
    for mark in labels:
        tier, start, end, text, speaker = mark
        if start is None or end is None or end <= start:
            why = f"a point or an unaligned label in {file.name}, not a stretch of time"
            yield Clip(audio, speaker or None, text, start, left_out=why)
            continue
        speaker = (
            speaker or covering(turns, start, end) or (OVERLAP.sub("", tier) if several else "")
        )
        speaker = unicodedata.normalize("NFC", speaker)
        yield Clip(audio, speaker or None, text, start, end, columns=said.get(mark) or None)
