"""Notes on speaker ids that look alike. Who is who is settled in the core."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

import pandas as pd

from xcorpus import Source

_USERS_LOADERS = ("table", "folder", "described")


def speaker_notes(
    speakers: pd.DataFrame, utterances: pd.DataFrame, sources: Sequence[Source]
) -> Iterator[str]:
    """Say how ids that look alike were read, and how to have them read otherwise."""
    alike = speakers[
        speakers.duplicated("bare", keep=False) | speakers.duplicated("person", keep=False)
    ]
    if respelt := [ids for _, ids in alike.groupby("person")["speaker"] if ids.nunique() > 1]:
        others = f", and likewise for {len(respelt) - 1} more" if respelt[1:] else ""
        yield f"The speaker ids {_listed(respelt[0])} are read as one person{others}."
    for _, namesakes in alike.groupby(["scope", "bare"]):
        if namesakes["person"].nunique() > 1:
            yield (
                f"The speaker ids {_listed(namesakes['speaker'])} are read as different people. "
                "If they are one, as when a spreadsheet drops zeros, write them alike."
            )
    loaders = {source.name: source.loader for source in sources if source.loader in _USERS_LOADERS}
    corpora = {str(name): rows for name, rows in speakers.groupby("corpus")}
    for a, b in itertools.combinations(corpora, 2):
        if not (loaders.keys() & {a, b} and _may_be_the_same(corpora[a], corpora[b], utterances)):
            continue
        named = [name for name in (a, b) if name not in loaders]
        first, *second = sorted({loaders[name] for name in (a, b) if name in loaders})
        remedy = f"speakers_of={named[0].split(':')[0]}" if named else "same_speakers=true"
        remedy += f" --set {second[0]}.speakers_of={first}" if second else ""
        yield (
            f"'{a}' and '{b}' use the same speaker ids for audio in different folders, so these "
            f"are read as different people. If they are one, add --set {first}.{remedy}."
        )


def _may_be_the_same(one: pd.DataFrame, other: pd.DataFrame, utterances: pd.DataFrame) -> bool:
    """Whether corpora of different scopes write at least half of one's ids exactly alike.

    Many corpora count their speakers from 1. That says nothing, unless both count equally far or
    name their files alike.
    """
    a, b = set(one["id"]), set(other["id"])
    if one["scope"].iloc[0] == other["scope"].iloc[0] or 2 * len(a & b) < min(len(a), len(b)):
        return False
    counted = a != b and (_is_a_count(one) or _is_a_count(other))
    return not counted or bool(_name_shapes(one, utterances) & _name_shapes(other, utterances))


def _is_a_count(speakers: pd.DataFrame) -> bool:
    numbers = speakers.drop_duplicates("id")["bare"]
    return all(map(str.isdecimal, numbers)) and max(map(int, numbers)) <= 1.25 * len(numbers)


def _name_shapes(speakers: pd.DataFrame, utterances: pd.DataFrame) -> set[tuple[str, str]]:
    files = utterances["file"][utterances["corpus"] == speakers["corpus"].iloc[0]]
    return {(re.sub(r"[^\W_]+", "a", p.stem), p.suffix) for p in map(PurePath, files.iloc[:100])}


def _listed(values: "pd.Series[str]") -> str:
    return " and ".join(f"'{value}'" for value in sorted(set(values)))
