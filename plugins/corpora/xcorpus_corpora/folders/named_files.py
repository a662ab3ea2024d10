"""Reads corpora whose file or folder names carry the speaker and the label."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import xcorpus
from xcorpus import AUDIO_EXTENSIONS, UnusableAudio, XcError, audio_files
from xcorpus_corpora.folders.name_patterns import Ending, Pattern

_PROBED = 5  # pairs of files in one folder that differ in their extension only
_RANKS = {suffix: rank for rank, suffix in enumerate(AUDIO_EXTENSIONS)}


class Named(NamedTuple):
    """An audio file, how its path fits its corpus's, and the reason if it is left out."""

    file: Path
    ending: Ending | None
    left_out: str | None


def named_files(
    folder: Path,
    files: Iterable[Path],
    corpus: str,
    patterns: Iterable[Pattern],
    aside: Mapping[Path, str],
    most_strays: float = 0.5,
) -> list[Named]:
    """Match the end of each audio file's path with the deepest pattern that fits.

    A folder with too large a share of other names is refused. Otherwise a stray file, or a second
    copy of a name, is left out; of several copies the lossless one is used. So are those `aside`.
    """
    patterns, names = sorted(patterns, key=lambda pattern: -pattern.depth), {}
    for file in best_copies_first(files):
        path = file.as_posix().rpartition(".")[0]
        names[file] = next(filter(None, (pattern.ending(path) for pattern in patterns)), None)
    if not names:
        raise XcError(f"{folder} holds no audio files. Give the folder of {corpus}, unpacked.")
    considered = [file for file in names if file not in aside]
    strays = [file for file in considered if not names[file]]
    if len(strays) > most_strays * len(considered) or 0 < len(strays) == len(considered):
        raise XcError(
            f"{folder} is not {corpus}: {len(strays)} of its {len(considered)} audio files have "
            f"names that {corpus} does not use, such as {strays[0].relative_to(folder)}. "
            "Use another loader, or a table."
        )
    takes = {file: name.text.lower() for file in considered if (name := names[file])}
    reasons = {**aside, **_second_copies(folder, takes)}
    reasons |= dict.fromkeys(strays, f"not named like a file of {corpus}")
    return [Named(file, name, reasons.get(file)) for file, name in names.items()]


def audio_by_stem(folder: Path) -> dict[str, Path]:
    """Find the best copy of each audio file, by its name in lower case without the extension."""
    stems = {file: file.stem.lower() for file in best_copies_first(audio_files(folder))}
    copies = _second_copies(folder, stems)
    return {stem: file for file, stem in stems.items() if file not in copies}


def _second_copies(folder: Path, takes: Mapping[Path, str]) -> dict[Path, str]:
    """Give the reason to leave out each file but the first of its take.

    Files of one name that hold different recordings are an error, as either may be the corpus's.
    """
    first: dict[str, Path] = {}
    converted = defaultdict[tuple[str, str], int](int)
    reasons = {}
    for file, take in takes.items():
        if (original := first.setdefault(take, file)) == file:
            continue
        if file.parent == original.parent:
            converted[kinds := (original.suffix, file.suffix)] += 1
        trusted = file.parent == original.parent and converted[kinds] > _PROBED
        shown = original.relative_to(folder)
        if (same := trusted or xcorpus.same_recording(original, file)) is False:
            raise XcError(
                f"{folder} has {shown} and {file.relative_to(folder)}, which are named alike but "
                "hold different audio. Give the folder that holds only the ones to use."
            )
        if same is None and not _is_readable(original):
            first[take], original, file, shown = file, file, original, file.relative_to(folder)
        reasons[file] = f"{'a second copy' if same else 'an unusable namesake'} of {shown}"
    return reasons


def _is_readable(file: Path) -> bool:
    try:
        return len(xcorpus.load_audio(file)) > 0
    except UnusableAudio:
        return False


def best_copies_first(files: Iterable[Path]) -> list[Path]:
    """Sort audio files by name; among namesakes, lossless formats and upper folders come first."""
    last = len(_RANKS)  # for the formats that plugins add
    return sorted(
        files, key=lambda f: (f.stem.lower(), _RANKS.get(f.suffix.lower(), last), len(f.parts), f)
    )
