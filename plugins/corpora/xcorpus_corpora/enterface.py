"""eNTERFACE'05, whose audio is the sound track of AVI videos."""

import re
from pathlib import Path

from xcorpus import Clip, Corpus, LabelMapping, hookimpl
from xcorpus_corpora.levels import levels
from xcorpus_corpora.named_files import clips_by_name

# File names cannot be trusted: all of subject 11's say `s12`, and others are misspelt.
_PATH = (
    r"subject[ _]?0*(?P<subject>\d+)/(?P<emotion>anger|disgust|fear|happiness|sadness|surprise)/"
    r"(?P<sentence>sentence[ _]?\d/)?[^/]+"
)


class Enterface(Corpus):
    """eNTERFACE'05: English, induced, 43 speakers, 6 emotions and no neutral."""

    name = "enterface"
    language, style, checked = "English", "elicited", "file list"
    commercial = False
    citation = (
        "Martin, Kotsia, Macq and Pitas, The eNTERFACE'05 Audio-Visual Emotion Database, "
        "IEEE Workshop on Multimedia Database Management, 2006"
    )
    licence = "free for research"
    obtain = "http://www.enterface.net/enterface05/docs/results/databases/project2_database.zip"
    expected = {None: dict(anger=215, disgust=215, fear=215, joy=212, sadness=215, surprise=215)}
    expected_speakers = {None: 43}
    expected_rates = (48_000,)

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        return clips_by_name(path, "eNTERFACE", _PATH, _describe)


class EnterfaceLabels(LabelMapping):
    """eNTERFACE's arousal and valence, as in Table I of Schuller et al."""

    name = "enterface"
    arousal = levels(low=["disgust", "sadness"], high=["anger", "fear", "joy", "surprise"])
    valence = levels(negative=["anger", "disgust", "fear", "sadness"], positive=["joy", "surprise"])


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Enterface()]


@hookimpl
def xcorpus_mappings() -> list[LabelMapping]:
    return [EnterfaceLabels()]


def _describe(file: Path, name: re.Match[str]) -> Clip:
    uncut = name["subject"] == "6" and not name["sentence"]
    left_out = "subject 6's recordings are not cut into sentences" if uncut else None
    return Clip(file, name["subject"], name["emotion"].lower(), left_out=left_out)
