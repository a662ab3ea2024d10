"""EMO-DB, the Berlin Database of Emotional Speech."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from xcorpus import Archive, Clip, Corpus, LabelMapping, XcError, audio_files
from xcorpus_corpora.folders.name_patterns import Pattern
from xcorpus_corpora.folders.named_files import Named, named_files
from xcorpus_corpora.mappings.levels import levels

if TYPE_CHECKING:
    import pandas as pd

_NAME = "{speaker}{text}{emotion}{take}"
_CODES = dict(
    speaker=["0[389]", "1[0-6]"],
    text=["a0[12457]", "b0[1239]", "b10"],
    emotion=["[WLEAFTN]"],
    take=["[a-z]"],
)
_MEN = ("03", "10", "11", "12", "15")

# The files of the release that under 80% of listeners recognised or under 60% found natural.
_NOT_IN_494 = """
    03a05Aa 03a05Tc 03b01Td 03b02Tb 03b10Ec 08a01Ab 08a01Fd 08a02Ac 09a02Eb 09a05Tb 09b02Tb
    09b03Fd 10a01Ac 10a02Fa 10a04Fd 10a05Aa 10a05Tb 10a07Ad 11a01Aa 11a02Fb 11a04Nd 11b01Eb
    11b01Lb 12a05Ab 12a05Ta 12b02Ea 12b03Ta 12b09Ac 12b09Td 12b10Ac 13b09Ec 14a01Ea 14a02La
    14a04Ed 15a04Ac 15b02Aa 15b02Tc 16a04Ab 16a05Fc 16a07Fa 16b09Ab 16b10Eb
""".lower().split()


class EmoDb(Corpus):
    """Berlin Database of Emotional Speech: German, acted, 10 speakers, 7 emotions."""

    name = "emodb"
    language, style, checked = "German", "acted", "audio"
    commercial = True
    citation = (
        "Burkhardt, Paeschke, Rolfes, Sendlmeier and Weiss, A Database of German Emotional "
        "Speech, Interspeech 2005"
    )
    licence = "CC0-1.0 in its archive; reportedly CC BY 4.0 on Zenodo"
    obtain = "https://zenodo.org/records/7447302"
    archives = (
        Archive(f"{obtain}/files/emodb.zip", "9d21362dbc5676ef3ab4745d83ced0db", 39_981_818),
    )
    subsets = ("494",)
    expected = {
        None: dict(anger=127, boredom=81, disgust=46, fear=69, joy=71, neutral=79, sadness=62),
        "494": dict(anger=127, boredom=79, disgust=38, fear=55, joy=64, neutral=78, sadness=53),
    }
    expected_speakers = {None: 10, "494": 10}
    expected_seconds = {None: 1487}
    expected_rates = (16_000,)

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        files = audio_files(path)
        # Release 2.0 has a laryngogram for each take, under the take's name.
        aside = {
            file: "a laryngogram, not speech"
            for file in files
            if "laryngo" in str(file.parent.relative_to(path)).lower()
        }
        named = named_files(path, files, "EMO-DB", [Pattern(_NAME, _CODES)], aside)
        clips = list(map(_clip, named))
        if subset:
            clips = [clip for clip in clips if clip.file.stem.lower() not in _NOT_IN_494]
            if sum(not clip.left_out for clip in clips) > 494:
                raise XcError(
                    f"{path} has takes that are not among EMO-DB's usual 535, so the 494 cannot be "
                    "picked from it. Use the copy that `xc download emodb` fetches."
                )
        return clips

    def remarks(self, utterances: pd.DataFrame, subset: str | None) -> Iterator[str]:
        if subset and not any(Path(file).stem.lower() == "14b09tb" for file in utterances["file"]):
            yield (
                f"{len(utterances)} clips instead of 494: 14b09Tb.wav (sadness) passed the "
                "listening test but is not in the public release."
            )


class EmoDbLabels(LabelMapping):
    """EMO-DB's German initials; arousal and valence as in Table I of Schuller et al."""

    name = "emodb"
    emotions = dict(
        W="anger", L="boredom", E="disgust", A="fear", F="joy", T="sadness", N="neutral"
    )
    arousal = levels(
        low=["boredom", "disgust", "neutral", "sadness"], high=["anger", "fear", "joy"]
    )
    valence = levels(
        negative=["anger", "boredom", "disgust", "fear", "sadness"], positive=["joy", "neutral"]
    )


def _clip(named: Named) -> Clip:
    file, ending, left_out = named
    if not ending:
        return Clip(file, None, None, left_out=left_out)
    name = ending.fields()
    gender = "male" if name["speaker"] in _MEN else "female"
    return Clip(file, name["speaker"], name["emotion"].upper(), gender=gender, left_out=left_out)
