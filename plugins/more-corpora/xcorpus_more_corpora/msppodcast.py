"""MSP-Podcast."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from xcorpus import (
    Clip,
    Corpus,
    LabelMapping,
    Row,
    XcError,
    audio_files,
    files_below,
    hookimpl,
    is_marker,
    read_table,
)

if TYPE_CHECKING:
    import pandas as pd

_LABEL_FILES = ("labels_consensus.csv", "labels_concensus.csv")  # release 1.8 has the second
_EMOTIONS = dict(
    A="anger", H="joy", S="sadness", N="neutral", U="surprise",
    F="fear", D="disgust", C="contempt", O="other",
)  # fmt: skip
_NO_AGREEMENT = "X"
_NOT_SHIPPED = ("MSP-PODCAST_1909_1017.wav",)  # in release 2.0
_RATINGS = dict(arousal="EmoAct", valence="EmoVal", dominance="EmoDom")


@dataclass
class MspPodcast(Corpus):
    """MSP-Podcast: English, natural speech from podcasts, 9 classes."""

    name = "msppodcast"
    language, style, checked = "English", "natural", "description"
    citation = (
        "Lotfian and Busso, Building Naturalistic Emotionally Balanced Speech Corpus by Retrieving "
        "Emotional Speech from Existing Podcast Recordings, IEEE Transactions on Affective "
        "Computing 10(4), 2019"
    )
    licence = "academic or commercial, by agreement"
    obtain = "the MSP lab at UT Dallas"
    subsets = ("train", "development", "test1", "test2")

    known_speakers_only: bool = False
    """Leave out the turns whose speaker is `Unknown`."""

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        table = _label_file(path)
        rows = read_table(
            table, ["FileName", "EmoClass", "SpkrID"], ["Gender", "Split_Set", *_RATINGS.values()]
        )
        audio = {file.stem.lower(): file for file in audio_files(path)}
        clips = []
        for row in rows:
            name, label = row.cells["FileName"], row.cells["EmoClass"].upper()
            if not name or label not in (*_EMOTIONS, _NO_AGREEMENT):
                raise XcError(
                    f"{row.place} needs a FileName, and an EmoClass out of "
                    f"{', '.join(_EMOTIONS)} and {_NO_AGREEMENT}, not '{label}'."
                )
            split = row.cells["Split_Set"].lower().replace("validation", "development")
            speaker = _known(row, "SpkrID")
            file = audio.get(name.lower().removesuffix(".wav"))
            why = "the speaker is unknown" if self.known_speakers_only and not speaker else None
            why = "listed but not shipped" if not file and name in _NOT_SHIPPED else why
            if subset in (None, split):
                clips.append(
                    Clip(
                        file or path / "Audios" / name,
                        speaker,
                        None if label == _NO_AGREEMENT else label,
                        gender=_known(row, "Gender"),
                        group=split,
                        left_out=why,
                        columns={"partition": split}
                        | {name: row.cells[column] for name, column in _RATINGS.items()},
                    )
                )
        return clips

    def rating_scale(self, path: Path) -> tuple[float, float]:
        return 1, 7

    def remarks(self, utterances: pd.DataFrame, subset: str | None) -> Iterator[str]:
        if unknown := utterances["speaker"].isna().sum():
            yield (
                f"the speaker of {unknown} turns is unknown. To leave them out, add "
                "--set msppodcast.known_speakers_only=true."
            )


class MspPodcastLabels(LabelMapping):
    """MSP-Podcast's one-letter codes."""

    name = "msppodcast"
    emotions = _EMOTIONS


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [MspPodcast()]


@hookimpl
def xcorpus_mappings() -> list[LabelMapping]:
    return [MspPodcastLabels()]


def _label_file(folder: Path) -> Path:
    tables: list[Path] = [
        f
        for f in files_below(folder)
        if f.name.lower() in _LABEL_FILES
        and not any(p.lower().startswith("previous_release") for p in f.relative_to(folder).parts)
    ]
    if not tables:
        raise XcError(
            f"{folder} is not MSP-Podcast: it has no Labels/{_LABEL_FILES[0]}. Give the folder "
            "that holds both Audios and Labels, or use another loader."
        )
    if len(tables) > 1:
        raise XcError(
            f"Both {tables[0]} and {tables[1]} hold labels. Give the folder of one release."
        )
    return tables[0]


def _known(row: Row, column: str) -> str | None:
    value = row.cells[column].lower()
    return None if is_marker(value) else value
