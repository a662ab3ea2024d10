"""RAVDESS, the Ryerson Audio-Visual Database of Emotional Speech and Song."""

import re
from pathlib import Path

from xcorpus import Clip, Corpus, XcError, hookimpl
from xcorpus_corpora.named_files import clips_by_name

_SHAPE = r"\d\d(-\d\d){6}"
_NAME = re.compile(
    r"(?P<modality>0[123])-(?P<channel>0[12])-(?P<emotion>0[1-8])-0[12]-0[12]-0[12]"
    r"-(?P<actor>0[1-9]|1\d|2[0-4])"
)
_LABELS = ("neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised")


class Ravdess(Corpus):
    """RAVDESS speech: English, acted, 24 speakers, 8 emotions."""

    name = "ravdess"
    language, style, checked = "English", "acted", "audio"
    commercial = False
    citation = (
        "Livingstone and Russo, The Ryerson Audio-Visual Database of Emotional Speech and Song "
        "(RAVDESS), PLoS ONE 13(5): e0196391, 2018"
    )
    licence = "CC BY-NC-SA 4.0"
    expected = {
        None: dict.fromkeys(["anger", "calm", "disgust", "fear", "joy", "sadness", "surprise"], 192)
        | {"neutral": 96}
    }
    expected_speakers = {None: 24}
    expected_rates = (48_000,)

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        clips = clips_by_name(path, "RAVDESS", _SHAPE, _describe)
        audio_only = {clip.file.stem[3:] for clip in clips if clip.file.stem.startswith("03-")}
        return [
            clip._replace(left_out="the video of an audio-only file")
            if clip.file.stem.startswith("01-") and clip.file.stem[3:] in audio_only
            else clip
            for clip in clips
        ]


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Ravdess()]


def _describe(file: Path, _: re.Match[str]) -> Clip:
    name = _NAME.fullmatch(file.stem)
    if not name:
        raise XcError(
            f"{file} is outside RAVDESS's actors, statements or codes. Other corpora borrow this "
            "name pattern with other emotion codes, so describe this one in a table."
        )
    gender = "male" if int(name["actor"]) % 2 else "female"
    left_out = (
        "song" if name["channel"] == "02" else "video only" if name["modality"] == "02" else None
    )
    label = _LABELS[int(name["emotion"]) - 1]
    return Clip(file, name["actor"], label, gender=gender, left_out=left_out)
