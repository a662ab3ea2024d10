"""Which speaker ids mean the same person."""

import itertools
import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePath

import pandas as pd

from xcorpus.sources import Source
from xcorpus.vocabulary import fold


def identify(
    utterances: pd.DataFrame, sources: Sequence[Source], fixed_casts: Collection[str]
) -> pd.DataFrame:
    """Add the columns `scope` and `person`: an id means one person within one scope.

    Corpora share a scope if a loader in `fixed_casts` read both, if they draw on the same folders
    of audio, or if they hold the same recording under the same speaker id. Two corpora's speakers
    are also one person, whatever their ids, if most of either's recordings are the other's too.
    """
    ids = utterances["speaker"].map(fold, na_action="ignore").astype("str")
    marks = {}
    for source in sources:
        own = utterances["corpus"] == source.name
        marks[source.name] = _folders(utterances.loc[own, "file"])
        if source.loader in fixed_casts:
            marks[source.name].add(("loader", source.loader))
        if "recording" in utterances:
            named = own & ids.notna() & utterances["recording"].notna()
            marks[source.name].update(zip(utterances["recording"][named], ids[named], strict=True))

    pairs = itertools.combinations(marks, 2)
    scopes = _merged((a, b) for a, b in pairs if not marks[a].isdisjoint(marks[b]))
    scope = utterances["corpus"].replace(scopes)
    identified = utterances.assign(scope=scope, person=scope + ":" + ids)
    if "recording" in utterances:
        aliases = _merged(_aliases(identified))
        identified["person"] = identified["person"].replace(aliases)
    return identified


def doubts(utterances: pd.DataFrame, loose: Collection[str]) -> list[str]:
    """Say how ids that look alike were read. `loose` names the corpora that are users' own."""
    notes = []
    cast = utterances[["corpus", "scope", "speaker", "person"]].dropna().drop_duplicates()
    for _, spellings in cast.groupby("person")["speaker"]:
        if spellings.nunique() > 1:
            notes.append(f"The speaker ids {_listed(spellings)} are read as one person.")
    for _, alike in cast.groupby([cast["scope"], cast["speaker"].str.lstrip("0")]):
        if alike["person"].nunique() > 1:
            notes.append(
                f"The speaker ids {_listed(alike['speaker'])} are read as different people. "
                "If a spreadsheet dropped the zeros, put them back."
            )
    shared = cast[cast["corpus"].isin(loose)].groupby("speaker").filter(_in_several_scopes)
    if len(shared):
        notes.append(
            f"{_listed(shared['corpus'])} use the same speaker ids for audio in different folders, "
            "so these are read as different people. If they are the same people, add "
            "--set table.same_speakers=true."
        )
    return notes


def _aliases(utterances: pd.DataFrame) -> Iterable[tuple[str, str]]:
    clips = utterances[["corpus", "person", "recording"]].dropna().drop_duplicates()
    clips["size"] = clips.groupby(["corpus", "person"])["recording"].transform("size")
    copies = clips[clips.duplicated("recording", keep=False)]
    both = copies.merge(copies, on="recording").query("corpus_x != corpus_y")
    shared = both.groupby(["corpus_x", "person_x", "size_x", "corpus_y", "person_y"]).size()
    counts = shared.reset_index(name="shared")
    most = counts[counts["shared"] > counts["size_x"] / 2]
    return zip(most["person_x"], most["person_y"], strict=True)


def _merged(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each name that pairs connect with an earlier one to the earliest."""
    groups: dict[str, set[str]] = {}
    for a, b in pairs:
        group = groups.get(a, {a}) | groups.get(b, {b})
        groups.update(dict.fromkeys(group, group))
    return {name: min(group) for name, group in groups.items() if name != min(group)}


def _in_several_scopes(rows: pd.DataFrame) -> bool:
    return rows["scope"].nunique() > 1


def _listed(values: "pd.Series[str]") -> str:
    return " and ".join(f"'{value}'" for value in sorted(set(values)))


def _folders(files: "pd.Series[str]") -> set[tuple[str, str]]:
    """Mark each folder that holds audio, and on each drive the folder that holds them all."""
    folders = sorted({file.rpartition(os.sep)[0] for file in files})
    by_drive = itertools.groupby(folders, key=lambda folder: PurePath(folder).anchor)
    roots = [os.path.commonpath(list(group)) for _, group in by_drive]
    return {("folder", os.path.realpath(folder)) for folder in (*folders, *roots)}
