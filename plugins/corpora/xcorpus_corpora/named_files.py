"""Reads corpora whose file or folder names carry the speaker and the label."""

import re
from collections.abc import Callable
from pathlib import Path

from xcorpus import AUDIO_EXTENSIONS, Clip, XcError, audio_files


def clips_by_name(
    folder: Path,
    corpus: str,
    pattern: str,
    describe: Callable[[Path, re.Match[str]], Clip],
    *,
    most_strays: float = 0.5,
) -> list[Clip]:
    """Describe each audio file whose path, less its extension, ends with names like `pattern`.

    A folder with too large a share of other names is refused. Otherwise a stray file, or a second
    copy of a name, is marked as left out; of several copies the lossless one is used.
    """
    files = _best_copies_first(folder)
    if not files:
        raise XcError(f"{folder} holds no audio files. Give the folder of {corpus}, unpacked.")
    ending = re.compile(rf"(?<=/)(?:{pattern})\Z", re.IGNORECASE)
    names = {file: ending.search(file.with_suffix("").as_posix()) for file in files}
    strays = [file for file in files if not names[file]]
    if len(strays) == len(files) or len(strays) > most_strays * len(files):
        raise XcError(
            f"{folder} is not {corpus}: {len(strays)} of its {len(files)} audio files have names "
            f"that {corpus} does not use, such as {strays[0].relative_to(folder)}. "
            "Use another loader, or a table."
        )
    clips, first = [], dict[str, Path]()
    for file, name in names.items():
        if name:
            clip, original = describe(file, name), first.setdefault(name[0].lower(), file)
            if original != file:
                clip = clip._replace(left_out=f"a second copy of {original.relative_to(folder)}")
        else:
            clip = Clip(file, None, None, left_out=f"not named like a file of {corpus}")
        clips.append(clip)
    return clips


def audio_by_stem(folder: Path) -> dict[str, Path]:
    """Find the best copy of each audio file, by its name in lower case without the extension."""
    return {file.stem.lower(): file for file in reversed(_best_copies_first(folder))}


def _best_copies_first(folder: Path) -> list[Path]:
    """Sort audio files by name; among namesakes, lossless formats and upper folders come first."""
    return sorted(
        audio_files(folder),
        key=lambda f: (f.stem.lower(), AUDIO_EXTENSIONS.index(f.suffix.lower()), len(f.parts), f),
    )
