"""SUSAS, Speech Under Simulated and Actual Stress: its words from amusement park rides."""

import re
from pathlib import Path

from xcorpus import Clip, Corpus, LabelMapping, files_below, hookimpl
from xcorpus_corpora.levels import levels
from xcorpus_corpora.named_files import clips_by_name

_TITLE = "SUSAS's actual/roller"
_PATH = (
    r"(?P<speaker>f[1-3]|m[1-4])/"
    r"(?:(?P<condition>neutral|medst|hist|scream|freefall)|[a-z]{4}_oov_all)/[^/]+"
)


class Susas(Corpus):
    """SUSAS, actual stress: English single words at 8 kHz, 7 speakers."""

    name = "susas"
    language, style, checked = "English", "natural", "description"
    citation = (
        "Hansen and Bou-Ghazale, Getting Started with SUSAS: A Speech Under Simulated and Actual "
        "Stress Database, Eurospeech 1997"
    )
    licence = "LDC user agreement (paid)"
    obtain = "https://catalog.ldc.upenn.edu/LDC99S78"
    expected = {None: {"neutral": 701, "fear": 484, "medium stress": 1276, "high stress": 1202}}
    expected_speakers = {None: 7}
    expected_rates = (8_000,)

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        # Other branches of the release may have `neutral` folders too, so keep to this one.
        if any(file.parent.parent.parent.name.lower() == "roller" for file in files_below(path)):
            return clips_by_name(path, _TITLE, f"roller/{_PATH}", _describe, most_strays=1)
        return clips_by_name(path, _TITLE, _PATH, _describe)


class SusasLabels(LabelMapping):
    """SUSAS's conditions; screams count as fear. Levels as in Table I of Schuller et al."""

    name = "susas"
    emotions = dict(medst="medium stress", hist="high stress", scream="fear", freefall="fear")
    arousal = levels(low=["neutral"], high=["high stress", "medium stress", "fear"])
    valence = levels(negative=["high stress", "fear"], positive=["medium stress", "neutral"])


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Susas()]


@hookimpl
def xcorpus_mappings() -> list[LabelMapping]:
    return [SusasLabels()]


def _describe(file: Path, name: re.Match[str]) -> Clip:
    speaker = name["speaker"].lower()
    if not name["condition"]:
        return Clip(file, speaker, None, left_out="a word outside SUSAS's vocabulary")
    gender = "female" if speaker.startswith("f") else "male"
    return Clip(file, speaker, name["condition"].lower(), gender=gender)
