"""From a table's columns to clips."""

from __future__ import annotations

import functools
import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from xcorpus import Clip, Columns, MissingColumn, XcError, audio_info, read_columns
from xcorpus_corpora.annotations.segments import annotated_clips
from xcorpus_corpora.manifests.kaldi import kaldi_clips
from xcorpus_corpora.manifests.lhotse import is_lhotse, lhotse_clips
from xcorpus_corpora.manifests.speechbrain import with_plain_files
from xcorpus_corpora.tables import hugging_face, label_studio
from xcorpus_corpora.tables.file_cells import ANNOTATIONS, Finder, listed_files
from xcorpus_corpora.tables.fragments import with_fragments_apart
from xcorpus_formats.annotations.files import encoding_doubt
from xcorpus_formats.tables.channels import channels
from xcorpus_formats.tables.column_roles import Roles, assign_roles, no_column, role_of
from xcorpus_formats.tables.times import check_times_fit, is_unsaid, segments

if TYPE_CHECKING:
    from xcorpus_corpora.tables.loader import Table

_SETTINGS = ("file", "speaker", "emotion", "start", "end", "duration", "channel", "rater")
_ROLES = (*_SETTINGS, "gender", "group")


def read_clips(path: Path, loader: Table, required: Sequence[str] = ("file",)) -> Iterable[Clip]:
    """Read a table of clips, or the annotations of the audio file beside it."""
    if loader.first_channel not in (None, 0, 1):
        raise XcError(f"table.first_channel is 0 or 1, not {loader.first_channel}.")
    if path.name == "wav.scp":
        return kaldi_clips(path.parent, loader.encoding)
    if is_lhotse(path):
        return lhotse_clips(path, loader.emotion)
    if path.suffix.lower() in ANNOTATIONS:
        return _annotated(path, loader)
    try:
        table, roles = _read(path, loader, required)
    except MissingColumn as error:
        if Finder(path.parent).beside(path) and (clips := _annotated(path, loader)):
            return clips
        if "no column 'file'" not in str(error) or required != ("file",):
            raise
        raise XcError(f"{error} Or name it with --set table.file=COLUMN.") from error
    return _clips(table, roles, loader)


def _annotated(path: Path, loader: Table) -> list[Clip]:
    return annotated_clips(
        [path], loader.emotion, loader.encoding, "table.emotion", loader.time_unit
    )


def why_unlabelled(path: Path, loader: Table) -> str:
    """Say which column was looked for, and which there are."""
    if path.name == "wav.scp":
        return f"No clip of {path.parent} has a label. List the labels in a file utt2emotion."
    if is_lhotse(path):
        return (
            f"No supervision of {path} has the custom field '{loader.emotion or 'emotion'}'. Name "
            "the one that holds the labels with --set table.emotion=FIELD."
        )
    table, roles = _read(path, loader)
    if name := roles.columns.get("emotion"):
        return f"The {name} column of {path} is empty."
    remedy = "Name the one that holds the labels with --set table.emotion=COLUMN."
    return roles.label_question or f"{no_column(table, 'emotion')} {remedy}"


def why_garbled(path: Path, loader: Table) -> str:
    """Name the encoding, if it was a guess."""
    try:
        return _encoding_doubt(_read(path, loader)[0])
    except XcError:  # annotations, and no table
        return encoding_doubt([path], loader.encoding, "table")


def _encoding_doubt(table: Columns) -> str:
    if not table.guessed_encoding:
        return ""
    return (
        f"The likely cause is the table's encoding: it is not Unicode throughout, and was read as "
        f"{table.guessed_encoding}. Save it as UTF-8, or name its encoding with "
        "--set table.encoding=cp1250, cp1251, cp1252, gbk or the like."
    )


def _read(path: Path, loader: Table, required: Sequence[str] = ("file",)) -> tuple[Columns, Roles]:
    settings = {role: getattr(loader, role) for role in _SETTINGS}
    parquet = hugging_face.is_parquet(path)
    embedded = hugging_face.embedded_columns(path) if parquet and path.stat().st_size else []
    if len(embedded) == 1 and loader.file is None:
        settings["file"] = embedded[0]

    @functools.cache
    def meaning(name: str) -> str:
        task = name == "data" and path.suffix.lower() == ".json"
        return "file" if task else role_of(name, settings)

    optional = [role for role in _ROLES if role not in required]
    table = read_columns(path, required, optional, meaning=meaning, encoding=loader.encoding)
    if parquet:
        table = hugging_face.with_class_names(table)
    if label_studio.is_full_export(table):
        table = label_studio.of_tasks(table)
    if loader.start != "":
        table = _with_regions(table, settings)
    roles = assign_roles(table, settings)
    if "file" not in roles.columns:
        raise MissingColumn(no_column(table, "file"))
    plain = with_plain_files(table, roles.columns["file"])
    if (apart := with_fragments_apart(plain, roles.columns)) is not table:
        table, roles = apart, assign_roles(apart, settings)
    for name in embedded:
        if name.casefold() == roles.columns["file"]:
            table = hugging_face.with_audio_unpacked(table, name)
    roles.notes += filter(None, [hugging_face.shard_note(path) if parquet else None])
    return table, roles


def _with_regions(table: Columns, settings: Mapping[str, str | None]) -> Columns:
    """Regions are the clips if they hold the labels. A transcript's timed words are not."""
    if not (regions := label_studio.region_columns(table)):
        return table
    label = assign_roles(table, settings).columns.get("emotion")
    labelled = [name for name in regions if regions[name]]
    if label in regions or (labelled and not label):
        return label_studio.with_regions(table, label or labelled[0])
    if labelled:
        raise XcError(
            f"{table.path} has labels in '{label}', and regions in '{labelled[0]}'. Use those with "
            f"--set table.emotion={labelled[0]}, or whole files with --set table.start="
        )
    return table


def _clips(table: Columns, roles: Roles, loader: Table) -> Iterator[Clip]:
    names, count = roles.columns, len(table.numbers)
    files = listed_files(table, names["file"])

    def column(role: str) -> list[str]:
        return label_studio.single_values(table, names[role]) if role in names else [""] * count

    rate = functools.cache(lambda file: audio_info(file).rate)
    times = segments(table, names, loader.time_unit, lambda row: rate(files[row]))
    check_times_fit(table, files, times)
    channel = names.get("channel")
    tracks = channels(table, channel, files, loader.first_channel) if channel else [None] * count
    ids = {name: unicodedata.normalize("NFC", name) for name in set(column("speaker"))}
    _check_one_encoding(table, set(ids))
    further = {name: cells for name, cells in table.cells.items() if name not in names.values()}
    if channel and not all(map(is_unsaid, table.column(channel))):
        further["channel"] = table.cells[channel]
    if "rater" in names:
        further["rater"] = table.column(names["rater"])
    elif loader.rater == "" and "rater" in further:
        further["own_rater"] = further.pop("rater")
    others = zip(*further.values(), strict=True) if further else itertools.repeat(())
    note = " ".join(roles.notes) or None
    described = map(column, ("speaker", "emotion", "gender", "group"))
    return (
        Clip(
            file, ids[speaker] or None, label or None, start, end, gender.lower() or None,
            group or None, None, dict(zip(further, cells, strict=True)) if cells else None, track,
            note,
        )
        for file, (start, end), track, cells, speaker, label, gender, group in zip(
            files, times, tracks, others, *described, strict=False
        )
    )  # fmt: skip


def _check_one_encoding(table: Columns, speakers: set[str]) -> None:
    """Rows pasted together from files in two encodings would make two people of one."""
    for name in sorted(speakers) if table.guessed_encoding else ():
        other = name.encode().decode(table.guessed_encoding or "", "replace")
        if other != name and other in speakers:
            raise XcError(
                f"{table.path} has the speakers '{name}' and '{other}'. {_encoding_doubt(table)}"
            )
