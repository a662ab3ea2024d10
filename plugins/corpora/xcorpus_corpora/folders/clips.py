"""From the files in a folder to clips."""

from __future__ import annotations

import functools
import itertools
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from xcorpus import PARTITION, Clip, XcError, files_below, same_recording
from xcorpus_corpora.annotations.segments import annotated_clips, label_tiers
from xcorpus_corpora.folders.name_patterns import Pattern, suggestion, with_fields
from xcorpus_corpora.folders.named_files import best_copies_first
from xcorpus_corpora.manifests.kaldi import kaldi_clips
from xcorpus_corpora.mappings.default import is_emotion
from xcorpus_corpora.tables.file_cells import ANNOTATIONS, Finder
from xcorpus_corpora.tables.hugging_face import is_parquet
from xcorpus_corpora.tables.loader import table_clips
from xcorpus_formats import is_audio
from xcorpus_formats.annotations.files import EXTENSIONS, encoding_doubt, read_annotation
from xcorpus_formats.folders import UnlabelledFolder, UnlabelledTiers
from xcorpus_formats.tables.channels import NAMED

if TYPE_CHECKING:
    from xcorpus_corpora.folders.loader import Folder

_Fields = dict[str, str]

_SPLIT = re.compile(rf"(?i)(?<![a-z]){PARTITION}(?![a-z])")
_SPLIT_FOLDER = re.compile(PARTITION)
_METADATA = ("metadata.csv", "metadata.jsonl", "metadata.parquet")
_PROBED = 20  # annotation files, to see if they hold emotions where names give labels too
_FEW = 10


class FolderReader:
    """Takes labels from annotation files, or else from names, or else from tables in the folder."""

    def __init__(self, path: Path, loader: Folder) -> None:
        self._path, self._loader = path, loader
        self._audio: dict[str, Path] = {}  # by the path below the folder
        self._others: list[Path] = []
        for file in files_below(path):
            if is_audio(file):
                self._audio[str(file)[len(str(path / "_")) - 1 :].replace(os.sep, "/")] = file
            else:
                self._others.append(file)

    def clips(self) -> list[Clip]:
        """List the clips, or raise `XcError` with a pattern to start from."""
        if (channel := self._loader.channel.lower()) and channel not in NAMED:
            raise XcError(f"folder.channel is left, right or mix, not '{self._loader.channel}'.")
        clips = self._with_splits(self._clips())
        if not channel:
            return clips
        return [
            clip._replace(
                channel=NAMED[channel], columns={**(clip.columns or {}), "channel": channel}
            )
            for clip in clips
        ]

    def why_garbled(self) -> str:
        """Name an annotation file whose encoding was a guess, unless names gave the labels."""
        files = self._annotations if any(clip.end for clip in self._clips()) else []
        return encoding_doubt(files, self._loader.encoding, "folder")

    @functools.cached_property
    def _annotations(self) -> list[Path]:
        finder = Finder(self._path)
        return [
            file
            for file in self._others
            if file.suffix.lower() in EXTENSIONS
            and file.is_file()
            and (file.suffix.lower() in ANNOTATIONS or finder.beside(file))
        ]

    def _clips(self) -> list[Clip]:
        if (self._path / "wav.scp").is_file():
            return list(kaldi_clips(self._path, self._loader.encoding))
        tables = [file for file in self._others if file.name.lower() in _METADATA]
        if not self._audio:
            if not (shards := list(filter(is_parquet, self._others))):
                raise XcError(f"{self._path} is not a corpus: it holds no audio files.")
            return list(self._from_tables(shards))
        named = self._from_pattern() if self._loader.pattern else {}
        if not _gives("emotion", named) and (classes := self._classes()):
            named = {name: classes.get(name, {}) | named.get(name, {}) for name in named or classes}
        try:
            if segments := self._from_annotations(labelled=_gives("emotion", named)):
                return list(self._with_names(segments, named))
        except UnlabelledTiers:
            if not (tables or named):
                raise
        if tables and not self._loader.pattern:
            unread = self._unread_annotations()
            listed = [clip._replace(note=clip.note or unread) for clip in self._from_tables(tables)]
            return list(self._with_names(listed, named))
        if not named:
            raise UnlabelledFolder(
                f"{self._path} is not a folder of class folders such as angry/ and happy/, so say "
                f"what its names mean. {self._advice()} For class folders under other names "
                "the pattern is {emotion}/*. If a table lists the files, give its path; for a "
                "published corpus, write NAME=FOLDER with a name from `xc list-plugins`."
            )
        return list(self._whole_files(named))

    def _with_splits(self, clips: list[Clip]) -> list[Clip]:
        """A folder such as `devel` gives the split, unless it is called after the speaker."""
        homes = {file: name.rpartition("/")[0] for name, file in self._audio.items()}
        splits = {
            home: next(filter(None, map(_SPLIT_FOLDER.fullmatch, home.split("/"))), None)
            for home in set(homes.values())
        }
        for at, clip in enumerate(clips if any(splits.values()) else ()):
            split, columns = splits.get(homes.get(clip.file, "")), clip.columns or {}
            if split and split[0] != clip.speaker and not columns.keys() & {"split", "partition"}:
                clips[at] = clip._replace(columns={**columns, "split": "".join(split.groups(""))})
        return clips

    def _advice(self) -> str:
        names = list(self._audio)
        shown = ", ".join(names[:: max(1, len(names) // 3)][:3])
        return (
            f"Its files are named like {shown}. A pattern to start from, whose fields are a guess: "
            f"--set 'folder.pattern={suggestion(names)}'."
        )

    def _from_pattern(self) -> dict[str, _Fields]:
        readings = [
            {name: fields for name in self._audio if (fields := pattern.match(_composed(name)))}
            for pattern in map(Pattern, _composed(self._loader.pattern).split("|"))
        ]
        best = max(
            readings,
            key=lambda r: (len(r), sum(is_emotion(f.get("emotion", "")) for f in r.values())),
        )
        if 2 * len(best) < len(self._audio):
            raise XcError(
                f"folder.pattern={self._loader.pattern} fits {len(best)} of the {len(self._audio)} "
                f"audio files in {self._path}. {self._advice()}"
            )
        return best

    def _classes(self) -> dict[str, _Fields]:
        """Find the depth at which folders are named after emotions."""
        folders = {name.rpartition("/")[0] for name in self._audio}
        parts = {folder: _composed(folder).split("/") for folder in folders if folder}
        levels = {(at, part) for path in parts.values() for at, part in enumerate(path)}
        if not (known := Counter(sorted(at for at, part in levels if is_emotion(part)))):
            return {}
        depth = known.most_common(1)[0][0]
        names = {part.lower() for at, part in levels if at == depth}
        if len(names) > 2 and set(filter(is_emotion, names)) == {"joy"}:  # a speaker's name
            return {}
        fields = {}
        for folder, path in parts.items():
            label = next(filter(is_emotion, path[depth:] + path), "".join(path[depth : depth + 1]))
            if label and not _SPLIT_FOLDER.fullmatch(label):
                fields[folder] = {"emotion": label}
        homes = ((name, name.rpartition("/")[0]) for name in self._audio)
        return {name: fields[folder] for name, folder in homes if folder in fields}

    def _from_annotations(self, labelled: bool) -> list[Clip]:
        tier, encoding, files = self._loader.tier, self._loader.encoding, self._annotations
        if tier and not files:
            raise XcError(f"--set folder.tier has no effect: {self._path} has no annotation files.")
        if tier is None and labelled:  # they may be transcripts
            some = files[:: len(files) // _PROBED + 1]
            read = filter(None, (read_annotation(f, encoding) for f in some))
            if not label_tiers(mark for annotation in read for mark in annotation.marks):
                return []
        return [] if tier == "" else annotated_clips(files, tier, encoding, "folder.tier")

    def _from_tables(self, tables: list[Path]) -> Iterator[Clip]:
        """Read Hugging Face's layouts: a table for each split, or the shards of Parquet."""
        for one, other in itertools.pairwise(tables):
            if one.with_suffix("") == other.with_suffix(""):
                raise XcError(f"{one.parent} has both {one.name} and {other.name}. Give one.")
        for table in tables:
            split = _SPLIT.search(table.relative_to(self._path).as_posix())
            for clip in table_clips(table):
                columns = ({"split": split[1]} if split else {}) | dict(clip.columns or {})
                note = re.sub(r" ?this file is one of .*", "", clip.note or "")
                yield clip._replace(columns=columns, note=note)

    def _with_names(self, clips: list[Clip], named: dict[str, _Fields]) -> Iterator[Clip]:
        """Fill in what names say of clips that files describe, and list the audio left over."""
        by_file = {self._audio[name]: fields for name, fields in named.items()}
        for clip in clips:
            filled = with_fields(clip, by_file.get(clip.file, {}))
            yield filled._replace(label=clip.label or None) if clip.end else filled
        used = {os.path.realpath(file) for file in {clip.file for clip in clips}}
        for file in self._audio.values():
            if os.path.realpath(file) not in used:
                yield Clip(file, None, None, left_out="no annotation or table describes it")

    def _whole_files(self, named: dict[str, _Fields]) -> Iterator[Clip]:
        note = None
        if not _gives("speaker", named):
            note = f"no speakers are known. {self._advice()}"
        elif len({fields.get("speaker") for fields in named.values()}) == len(named) > _FEW:
            note = "folder.pattern gives each file a speaker of its own. Is {speaker} in its place?"
        note = f"{self._unread_annotations()} {note or ''}".strip() or None
        stray = "it does not fit folder.pattern" if self._loader.pattern else "in no class folder"
        copies = self._copies()
        for name, file in self._audio.items():
            if fields := named.get(name):
                clip = Clip(file, None, None, left_out=copies.get(file), note=note)
                yield with_fields(clip, fields)
            else:
                yield Clip(file, None, None, left_out=stray)

    def _unread_annotations(self) -> str:
        if not self._annotations or self._loader.tier is not None:
            return ""
        return (
            f"files such as {self._annotations[0].name} show no emotions, so the audio is read "
            "whole. To use a tier of theirs, add --set folder.tier=NAME."
        )

    def _copies(self) -> dict[Path, str]:
        """Find the files that are another of their folder and name, in a worse format."""
        namesakes = defaultdict(list)
        for name, file in self._audio.items():
            namesakes[name.rpartition(".")[0]].append(file)
        copies: dict[Path, str] = {}
        for best, *others in (best_copies_first(n) for n in namesakes.values() if n[1:]):
            reason = f"a second copy of {best.relative_to(self._path).as_posix()}"
            copies |= {file: reason for file in others if same_recording(best, file)}
        return copies


def _gives(field: str, named: dict[str, _Fields]) -> bool:
    return any(field in fields for fields in named.values())


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
