"""ASC-DB, the ASC-Inclusion database of children with and without autism."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from xcorpus import Clip, LabelMapping, XcError
from xcorpus_corpora.published.table_in_folder import TabledCorpus

if TYPE_CHECKING:
    import pandas as pd

_GROUPS = {"control": "control", "asc-c": "control", "focus": "focus", "asc-f": "focus"}


class AscDb(TabledCorpus):
    """ASC-DB: Hebrew, acted by 17 children, 9 emotions. Reads your table ascdb.csv."""

    name = "ascdb"
    language, style, checked = "Hebrew", "acted", "description"
    citation = (
        "Marchi, Schuller, Batliner, Fridenzon, Tal and Golan, Emotion in the Speech of Children "
        "with Autism Spectrum Conditions: Prosody and Everything Else, WOCCI 2012"
    )
    obtain = "its authors, Marchi et al.; no public release is known"
    subsets = ("control", "focus")
    labels = "happy sad angry surprised afraid ashamed calm proud neutral".split()
    example = dict(file="audio/clip1.wav", speaker="child1", emotion="angry", group="control")
    hint = "The group is control (typically developing) or focus (with autism). "
    expected = {"control": dict(anger=38, neutral=40), "focus": dict(anger=16, neutral=16)}
    expected_clips = {None: 529, "control": 351, "focus": 178}
    expected_speakers = {None: 17, "control": 10, "focus": 7}

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        clips, groups = [], dict[str, str]()
        for clip in super().clips(path, subset):
            if not (group := _GROUPS.get((clip.group or "").lower())):
                raise XcError(
                    f"{self.table(path)} gives {clip.file.name} the group '{clip.group or ''}'. "
                    "Write control or focus."
                )
            if clip.speaker and groups.setdefault(clip.speaker.casefold(), group) != group:
                raise XcError(
                    f"{self.table(path)} has the speaker {clip.speaker} in both groups. "
                    "Give each child an id of their own."
                )
            clips.append(clip._replace(group=group))
        return [clip for clip in clips if subset in (None, clip.group)]

    def remarks(self, utterances: pd.DataFrame, subset: str | None) -> Iterator[str]:
        yield from super().remarks(utterances, subset)
        sparse = [
            str(child)
            for child, said in utterances.groupby("speaker")["emotion"]
            if (said == "anger").sum() < 3 and not (said == "neutral").any()
        ]
        if subset == "focus" and sparse:
            yield (
                "Marchi et al. left out children with under three angry clips and no neutral one. "
                f"To do the same, delete the rows of {', '.join(sparse)}."
            )


class AscDbLabels(LabelMapping):
    """ASC-DB's nine classes, three of which are outside the common vocabulary."""

    name = "ascdb"
    emotions = dict(happy="joy", sad="sadness", angry="anger", surprised="surprise", afraid="fear")
