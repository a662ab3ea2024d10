"""Reads corpora whose file names carry the speaker and the label."""

import re
from collections.abc import Callable
from pathlib import Path

from xcorpus import AUDIO_EXTENSIONS, Clip, XcError, audio_files


def clips_by_name(
    folder: Path,
    corpus: str,
    pattern: re.Pattern[str],
    describe: Callable[[Path, re.Match[str]], Clip],
) -> list[Clip]:
    """Describe each audio file whose stem matches, in the order of their names.

    A folder in which most names do not match is refused. Otherwise a stray file, or a second copy
    of a name, is marked as left out; of several copies the lossless one is used.
    """
    files = sorted(
        audio_files(folder),
        key=lambda f: (f.stem.lower(), AUDIO_EXTENSIONS.index(f.suffix.lower()), len(f.parts), f),
    )
    if not files:
        raise XcError(f"{folder} holds no audio files. Give the folder of {corpus}, unpacked.")
    strays = [file for file in files if not pattern.fullmatch(file.stem)]
    if len(strays) > len(files) / 2:
        raise XcError(
            f"{folder} is not {corpus}: {len(strays)} of its {len(files)} audio files have names "
            f"that {corpus} does not use, such as {strays[0].name}. Use another loader, or a table."
        )
    clips, first = [], dict[str, Path]()
    for file in files:
        if match := pattern.fullmatch(file.stem):
            clip, original = describe(file, match), first.setdefault(file.stem.lower(), file)
            if original != file:
                clip = clip._replace(left_out=f"a second copy of {original.relative_to(folder)}")
        else:
            clip = Clip(file, None, None, left_out=f"not named like a file of {corpus}")
        clips.append(clip)
    return clips
