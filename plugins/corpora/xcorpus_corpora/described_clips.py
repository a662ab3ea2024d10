"""From a description and a folder to clips."""

import fnmatch
import re
from pathlib import Path

from xcorpus import Clip, XcError, files_below
from xcorpus_corpora.annotations import annotated_clips
from xcorpus_corpora.described_tables import Fields, join
from xcorpus_corpora.description import Description, filled
from xcorpus_corpora.named_files import clips_by_name


def described_clips(
    about: Description, folder: Path, name: str, *, own: bool = False
) -> list[Clip]:
    """List the clips, with the fields that their paths and the corpus's tables give.

    A user's `own` description may be at fault, so more is said of it.
    """
    found: dict[Path, Fields] = {}
    unused = set(about.leave_out)

    def describe(file: Path, match: re.Match[str]) -> Clip:
        raw = {key.rpartition("_")[0]: text for key, text in match.groupdict().items() if text}
        raw |= {key: filled(text, raw) for key, text in about.fields.items()}
        found[file] = {"file": file.stem} | {key: about.decoded(key, v) for key, v in raw.items()}
        return Clip(file, None, None)

    def why_left_out(relative: Path) -> str | None:
        path = f"/{relative.as_posix()}/".lower()
        fitting = [
            g for g in about.leave_out if fnmatch.fnmatchcase(path, f"*/{g.lower().strip('/')}/*")
        ]
        unused.difference_update(fitting)
        return about.leave_out[fitting[0]] if fitting else None

    expression = "|".join(pattern.named(f"_{at}") for at, pattern in enumerate(about.compiled()))
    try:
        clips = clips_by_name(
            folder, name, expression, describe, most_strays=0.1, not_speech=why_left_out
        )
    except XcError as error:
        if not own:
            raise
        raise XcError(
            f"{error} Or mend the patterns, {' and '.join(about.patterns)}, or their codes."
        ) from error
    if own and unused:
        raise XcError(
            f"In {name}, '{min(unused)}' under [leave_out] fits no file. Mend or remove it."
        )
    used = {clip.file: found[clip.file] for clip in clips if not clip.left_out}
    note = " ".join(filter(None, [join(table, used, folder, about) for table in about.tables]))
    if about.tier:
        grids = [file for file in files_below(folder) if file.suffix.lower() == ".textgrid"]
        if not grids:
            raise XcError(f"{folder} is not {name}: it has no TextGrid files.")
        return annotated_clips(grids, about.tier, None, "tier")
    return [_clip(clip._replace(note=note or None), found.get(clip.file, {})) for clip in clips]


def _clip(clip: Clip, fields: Fields) -> Clip:
    further = {key: value for key, value in fields.items() if key != "file"}
    speaker, label, gender, group = (
        further.pop(k, None) for k in ("speaker", "emotion", "gender", "group")
    )
    return clip._replace(
        speaker=speaker, label=label, gender=gender and gender.lower(), group=group, columns=further
    )
