"""Reads corpora whose file or folder names carry the speaker and the label."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

import xcorpus
from xcorpus import AUDIO_EXTENSIONS, Clip, UnusableAudio, XcError, audio_files

_PROBED = 5  # pairs of files in one folder that differ in their extension only


def clips_by_name(
    folder: Path,
    corpus: str,
    pattern: str,
    describe: Callable[[Path, re.Match[str]], Clip],
    *,
    most_strays: float = 0.5,
    not_speech: Callable[[Path], str | None] = lambda _: None,
) -> list[Clip]:
    """Describe each audio file whose path, less its extension, ends with names like `pattern`.

    A folder with too large a share of other names is refused. Otherwise a stray file, or a second
    copy of a name, is marked as left out; of several copies the lossless one is used.
    `not_speech` says why a file is another signal than the speech that has its name.
    """
    files = _best_copies_first(folder)
    if not files:
        raise XcError(f"{folder} holds no audio files. Give the folder of {corpus}, unpacked.")
    ending = re.compile(rf"(?<=/)(?:{pattern})\Z", re.IGNORECASE)
    names = {file: ending.search(file.with_suffix("").as_posix()) for file in files}
    aside = {file: why for file in files if (why := not_speech(file.relative_to(folder)))}
    strays = [file for file in files if not names[file] and file not in aside]
    if len(strays) == len(files) or len(strays) > most_strays * len(files):
        raise XcError(
            f"{folder} is not {corpus}: {len(strays)} of its {len(files)} audio files have names "
            f"that {corpus} does not use, such as {strays[0].relative_to(folder)}. "
            "Use another loader, or a table."
        )
    takes = {file: name[0].lower() for file, name in names.items() if name and file not in aside}
    aside |= _second_copies(folder, takes)
    return [
        (clip := describe(file, name))._replace(left_out=aside.get(file, clip.left_out))
        if name
        else Clip(file, None, None, left_out=aside.get(file, f"not named like a file of {corpus}"))
        for file, name in names.items()
    ]


def audio_by_stem(folder: Path) -> dict[str, Path]:
    """Find the best copy of each audio file, by its name in lower case without the extension."""
    stems = {file: file.stem.lower() for file in _best_copies_first(folder)}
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


def _best_copies_first(folder: Path) -> list[Path]:
    """Sort audio files by name; among namesakes, lossless formats and upper folders come first."""
    return sorted(
        audio_files(folder),
        key=lambda f: (f.stem.lower(), AUDIO_EXTENSIONS.index(f.suffix.lower()), len(f.parts), f),
    )
