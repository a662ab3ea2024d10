"""From a description and a folder to clips."""

import fnmatch
import functools
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from xcorpus import Clip, XcError, files_below
from xcorpus_corpora.annotations.segments import annotated_clips
from xcorpus_corpora.descriptions.schema import Description, covers, filled
from xcorpus_corpora.descriptions.tables import Fields, join_tables
from xcorpus_corpora.folders.name_patterns import with_fields
from xcorpus_corpora.folders.named_files import Named, named_files
from xcorpus_formats import is_audio

Meaning = Callable[[str, str], str | None]


def described_clips(
    about: Description, folder: Path, name: str, subset: str | None, *, strict: bool = False
) -> list[Clip]:
    """List the clips, with the fields that their paths and the corpus's tables give.

    With `strict`, as for a user's description, a key that fits no file is an error.
    """
    files = files_below(folder)
    audio, aside, notes = _sorted_out(about, folder, files, strict)
    try:
        named = named_files(folder, audio, name, about.compiled(), aside, about.most_strays)
    except XcError as error:
        remedy = f" Or mend the patterns, {' and '.join(about.patterns)}, or their codes."
        raise XcError(f"{error}{remedy if strict else ''}") from error
    meaning = functools.cache(about.meaning)
    for field, order in about.prefer.items():
        named = _preferred(named, field, order, meaning, strict)
    fields = {each.file: _fields(about, meaning, each, name) for each in named}
    left_out = {each.file for each in named if each.left_out}
    note = " ".join([*notes, *join_tables(about, fields, left_out, files, folder, strict)]) or None
    clips = [Clip(each.file, None, None, left_out=each.left_out) for each in named]
    if about.tier:
        clips = _segments(about, clips, files, f"{folder} is not {name}")
    if subset:
        conditions = about.subsets[subset]
        for field, codes in conditions.items() if strict else ():
            values = {each.get(field, "") for each in fields.values()}
            _check_used(f"{subset}'s {field}", codes, values)
        clips = [clip for clip in clips if _meets(fields[clip.file], conditions)]
        if not clips:
            raise XcError(f"No clip of {folder} is in {name}'s subset '{subset}'.")
    return [_described(clip, fields[clip.file], note) for clip in clips]


def _sorted_out(
    about: Description, folder: Path, files: Sequence[Path], strict: bool
) -> tuple[list[Path], dict[Path, str], list[str]]:
    """Apply `within` and `leave_out`. Gives the audio files, those set aside and why, and notes."""
    audio = list(filter(is_audio, files))
    below = len(folder.as_posix().rstrip("/"))
    paths = {file: f"{file.as_posix()[below:]}/".lower() for file in audio}
    aside, notes = dict[Path, str](), list[str]()
    for glob, reason in reversed(about.leave_out.items()):
        fits = re.compile(fnmatch.translate(f"*/{glob.lower().strip('/')}/*")).match
        fitting = [file for file, path in paths.items() if fits(path)]
        if strict and not fitting:
            raise XcError(
                f"'{glob}' under [leave_out] fits no file in {folder}. Mend or remove it."
            )
        aside |= dict.fromkeys(fitting, reason)
    part = f"/{about.within.lower().removeprefix('./').strip('/')}/"
    if strict and about.within and not any(part in path for path in paths.values()):
        raise XcError(f"within = '{about.within}' fits no folder of audio in {folder}.")
    if inside := {file for file, path in paths.items() if about.within and part in path}:
        endings = {file.stem: file.suffix for file in inside}
        outside = [file for file in audio if file not in inside]
        again = {file for file in outside if endings.get(file.stem, file.suffix) != file.suffix}
        aside |= dict.fromkeys(outside, f"not in {about.within}")
        audio = [file for file in audio if file not in again]
        if again:
            notes.append(f"{len(again)} files repeat those in {about.within} in other formats.")
    return audio, aside, notes


def _check_used(what: str, codes: Sequence[str], values: Collection[str]) -> None:
    for code in (code for code in codes if not any(covers(code, value) for value in values)):
        shown = ", ".join(sorted(values)[:12])
        raise XcError(f"{what} has '{code}', which fits no file. The files have: {shown}.")


def _preferred(
    named: Sequence[Named], field: str, order: Sequence[str], meaning: Meaning, strict: bool
) -> list[Named]:
    """Of the files that differ only in this field, leave out all but the first in the order."""

    @functools.cache
    def rank_of(code: str) -> int | None:
        seen.update(values := (code, meaning(field, code) or code))
        return next((at for at, c in enumerate(order) if any(covers(c, v) for v in values)), None)

    takes, seen = defaultdict(list), set[str]()
    for file, ending, left_out in named:
        code = ending and not left_out and ending.fields().get(field)
        if ending and code and (rank := rank_of(code)) is not None:
            start, end = ending.spans[field]
            takes[ending.text[:start].lower(), ending.text[end:].lower()].append((rank, file))
    _check_used(f"[prefer] {field}", order if strict else (), seen)
    reasons = {
        file: f"the same take as {min(take)[1].name}"
        for take in takes.values()
        for _, file in sorted(take)[1:]
    }
    return [each._replace(left_out=reasons.get(each.file, each.left_out)) for each in named]


def _fields(about: Description, meaning: Meaning, named: Named, corpus: str) -> Fields:
    fields = {"file": named.file.stem}
    if not named.ending:
        return fields
    in_path = named.ending.fields()
    made = {field: filled(text, in_path) for field, text in about.fields.items()}
    for field, code in (in_path | made).items():
        if (meant := meaning(field, code)) is None and not named.left_out:
            raise XcError(
                f"{named.file} is outside {corpus}'s codes: its {field.strip('_')} is {code}, not "
                f"{' or '.join(about.codes[field])}. Other corpora borrow name patterns and give "
                "the codes other meanings, so describe this one in a table."
            )
        fields[field] = meant or code
    return fields


def _segments(
    about: Description, clips: Sequence[Clip], files: Sequence[Path], refusal: str
) -> list[Clip]:
    """Replace each file by the labelled stretches in the TextGrid beside it."""
    grids = {file.with_suffix(""): file for file in files if file.suffix.lower() == ".textgrid"}
    if not grids:
        raise XcError(f"{refusal}: it has no TextGrid files.")
    used = [grids.get(clip.file.with_suffix("")) for clip in clips if not clip.left_out]
    stretches = defaultdict(list)
    for stretch in annotated_clips(filter(None, used), about.tier, None, "tier"):
        label = stretch.label and about.cell_meaning("emotion", stretch.label, stretch.file)
        stretches[stretch.file.with_suffix("")].append(stretch._replace(label=label))
    segments = []
    for clip in clips:
        labelled = [] if clip.left_out else stretches[clip.file.with_suffix("")]
        segments += [stretch._replace(file=clip.file) for stretch in labelled] or [
            clip._replace(left_out=clip.left_out or "no TextGrid beside it labels it")
        ]
    return segments


def _meets(fields: Fields, conditions: Mapping[str, Sequence[str]]) -> bool:
    return all(
        any(covers(code, fields.get(name, "")) for code in codes)
        for name, codes in conditions.items()
    )


def _described(clip: Clip, fields: Fields, note: str | None) -> Clip:
    shown = {name: value for name, value in fields.items() if name != "file" and name[0] != "_"}
    return with_fields(clip._replace(note=note), shown)
