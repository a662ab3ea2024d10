"""Which speaker ids mean the same person.

A mistake here that splits one person in two leaks them into training. One that joins two people
only costs training clips, and is counted on screen. So evidence that ids belong together wins.
"""

import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

import pandas as pd

from xcorpus.corpus.sources import Source
from xcorpus.corpus.vocabulary import PARTITION, fold
from xcorpus.hooks.segmenter import MADE_UP_SPEAKER
from xcorpus.system.text_columns import TEXT

_SPLIT = re.compile(rf"(?i)(?<![a-z]){PARTITION}(?![a-z])")
_WHOLE = re.compile(r"^(\d+)[.,]0+$")  # as a spreadsheet or pandas saves a number
_DECORATION = r"^(?:speaker|spkr?|actor|subject|s)?[\W_]*0*(?=\d)"


def within_recordings(utterances: pd.DataFrame, ids: "pd.Series[str]") -> "pd.Series[str]":
    """Tie to its file each id that `xc predict` makes up for a part of a recording, as `left`."""
    parts = utterances.filter(["start", "end", "channel_index"]).notna().any(axis=1)
    made_up = parts & ids.astype(TEXT).str.fullmatch(MADE_UP_SPEAKER, na=False)
    return ids.mask(made_up, ids + " of " + utterances["file"]) if made_up.any() else ids


def identify(
    utterances: pd.DataFrame, sources: Sequence[Source], speaker_pools: Mapping[str, str]
) -> pd.DataFrame:
    """Add the columns `origin`, `scope` and `person`: an id means one person within one scope.

    Corpora are parts of one origin if they draw on the same folders of audio. They share a scope
    then too, or if their loaders draw on one of the `speaker_pools`, or if some id has mostly the
    same recordings in both.
    """
    names = utterances["speaker"].dropna().unique()
    ids = utterances["speaker"].map({name: _id(name) for name in names}).astype(TEXT)
    ids = within_recordings(utterances, ids)
    if len(sources) == 1:
        corpus = utterances["corpus"]
        return utterances.assign(origin=corpus, scope=corpus, person=corpus + ":" + ids)
    marks = {}
    for source in sources:
        rows = utterances["corpus"] == source.name
        marks[source.name] = _folders(utterances.loc[rows, "file"], ids[rows])
    origins = _merged(_sharing(marks))
    for source in sources:
        if source.loader in speaker_pools:
            marks[source.name].add("corpus " + speaker_pools[source.loader])
    aliases = _aliases(utterances.assign(id=ids)) if "recording" in utterances else []

    scopes = _merged([*_sharing(marks), *((a, b) for a, id_a, b, id_b in aliases if id_a == id_b)])
    scope = utterances["corpus"].replace(scopes)
    table = utterances.assign(
        origin=utterances["corpus"].replace(origins), scope=scope, person=scope + ":" + ids
    )
    same = [
        (f"{scopes.get(a, a)}:{id_a}", f"{scopes.get(b, b)}:{id_b}") for a, id_a, b, id_b in aliases
    ]
    merged = table["person"].map(_merged([*same, *_respelt(table)])).astype(TEXT)
    return table.assign(person=merged.fillna(table["person"]))


def speaker_table(utterances: pd.DataFrame) -> pd.DataFrame:
    """List each corpus's speakers. `bare` is the same for `03`, `3` and `Actor_03`."""
    named = utterances.assign(speaker=within_recordings(utterances, utterances["speaker"]))
    speakers = named[["corpus", "scope", "speaker", "person"]].dropna().drop_duplicates()
    ids = list(map(_id, speakers["speaker"]))
    return speakers.assign(id=ids, bare=[re.sub(_DECORATION, "", name) for name in ids])


def _id(speaker: str) -> str:
    return _WHOLE.sub(r"\1", fold(speaker))


def _sharing(marks: Mapping[str, set[str]]) -> list[tuple[str, str]]:
    return [(a, b) for a, b in itertools.combinations(marks, 2) if marks[a] & marks[b]]


def _respelt(utterances: pd.DataFrame) -> Iterable[tuple[str, str]]:
    """Pair ids of one scope that differ only in decoration, unless one corpus tells them apart."""
    speakers = speaker_table(utterances).drop_duplicates(["corpus", "person"])
    for _, alike in speakers.groupby(["scope", "bare"]):
        if alike["corpus"].is_unique:
            yield from itertools.pairwise(alike["person"])


def _aliases(utterances: pd.DataFrame) -> list[tuple[str, ...]]:
    """Pair (corpus, id) with another corpus's if most of its recordings are, or lie in, that's."""
    parts = utterances.filter(["start", "end", "channel_index"])
    whole = utterances[parts.isna().all(axis=1)]
    of_file = whole.drop_duplicates("digest").set_index("digest")["recording"]
    recording = utterances["digest"].map(of_file).astype(TEXT).fillna(utterances["recording"])
    clips = utterances[["corpus", "id"]].assign(recording=recording).dropna().drop_duplicates()
    clips["size"] = clips.groupby(["corpus", "id"])["recording"].transform("size")
    copies = clips[clips.duplicated("recording", keep=False)]
    both = copies.merge(copies, on="recording").query("corpus_x != corpus_y")
    pair = ["corpus_x", "id_x", "corpus_y", "id_y"]
    counts = both.groupby([*pair, "size_x"]).size().reset_index(name="shared")
    return list(counts.loc[counts["shared"] > counts["size_x"] / 2, pair].itertuples(index=False))


def _merged(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each name that pairs connect with an earlier one to the earliest."""
    groups: dict[str, set[str]] = {}
    for a, b in pairs:
        group = groups.get(a, {a}) | groups.get(b, {b})
        groups.update(dict.fromkeys(group, group))
    return {name: min(group) for name, group in groups.items() if name != min(group)}


def _folders(files: "pd.Series[str]", ids: "pd.Series[str]") -> set[str]:
    """Mark the folders that hold a corpus's audio, with words such as `train` masked.

    So does a folder further up that is named after the speaker or a split, and that of a link's
    target of the same name. (A store that names files by their content holds many corpora.)
    """
    folders = set()
    for folder, speaker in set(zip(files.str.rpartition(os.sep)[0], ids.fillna(""), strict=True)):
        folders.add(path := PurePath(folder))
        folders.update(up for up in path.parents if up.name and fold(up.name) == speaker)
    if common := set.intersection(*({folder, *folder.parents} for folder in folders)):
        root = max(common, key=lambda folder: len(folder.parts))
        folders.update([root] if _SPLIT.fullmatch(root.name) else [])
    for link in filter(os.path.islink, files.unique()):
        if (target := PurePath(os.path.realpath(link))).name == PurePath(link).name:
            folders.add(target.parent)
    return {_SPLIT.sub("*", os.path.realpath(folder)) for folder in folders}
