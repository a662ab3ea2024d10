"""SmartKom: turns of dialogues with a machine, cut from long recordings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from xcorpus import Clip, Corpus, LabelMapping, XcError, files_below
from xcorpus_corpora.folders.named_files import audio_by_stem
from xcorpus_corpora.mappings.levels import levels
from xcorpus_corpora.published.partitur import TICKS_PER_SECOND, longest_overlap, read_tiers

if TYPE_CHECKING:
    import pandas as pd

_ANNOTATION = re.compile(r"(?P<recording>[a-z]\d{3}_[a-z]{2})_(?P<speaker>[a-z]{3})\.par", re.I)
_SYSTEM = "SMA"
_WITHOUT_UMLAUTS = str.maketrans("ÄÖÜäöüß", "AOUaous", '"')  # also those written as in TeX: "A


@dataclass
class SmartKom(Corpus):
    """SmartKom: German, spontaneous dialogue turns, 7 user states."""

    name = "smartkom"
    language, style, checked = "German", "natural", "description"
    citation = (
        "Steininger, Schiel, Dioubina and Raubold, Development of User-State Conventions for the "
        "Multimodal Corpus in SmartKom, Workshop on Multimodal Resources and Multimodal Systems "
        "Evaluation, 2002"
    )
    licence = "BAS licence; not to be passed on"
    obtain = "https://clarin.phonetik.uni-muenchen.de/BASRepository/"
    expected = {None: dict(anger=224, joy=284, neutral=2196, surprise=71)}
    expected_rates = (16_000,)

    channel: str = "d"
    """The last letter of the audio files' names, which stands for a microphone."""

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        named = [(file, _ANNOTATION.fullmatch(file.name)) for file in files_below(path)]
        users = [
            (file, name) for file, name in named if name and name["speaker"].upper() != _SYSTEM
        ]
        if not users:
            raise XcError(
                f"{path} is not SmartKom: it has no Partitur file named like w001_pk_AAA.par. "
                "Use another loader, or a table."
            )
        audio = audio_by_stem(path)
        clips = list[Clip]()
        for annotation, name in users:
            recording = name["recording"].lower()
            if not (file := audio.get(recording + self.channel.lower())):
                others = sorted(stem[-1] for stem in audio if stem[:-1] == recording)
                raise XcError(
                    f"{annotation} has no {recording}{self.channel}.wav in {path}. Its channels "
                    f"there: {', '.join(others) or 'none'}. Add the file, or choose a microphone "
                    "with --set smartkom.channel=LETTER."
                )
            clips += _turns(annotation, Clip(file, name["speaker"].upper(), None))
        return clips

    def remarks(self, utterances: pd.DataFrame, subset: str | None) -> Iterator[str]:
        yield (
            "each turn has the user state that covers most of it. Schuller et al. do not give "
            "their rule, so their counts may differ."
        )


class SmartKomLabels(LabelMapping):
    """SmartKom's user states; arousal and valence as in Table I of Schuller et al."""

    name = "smartkom"
    emotions = {
        "Neutral": "neutral",
        "Freude/Erfolg": "joy",
        "Arger/Miserfolg": "anger",
        "Uberraschung/Verwunderung": "surprise",
        "Ratlosigkeit": "helplessness",
        "Uberlegen/Nachdenken": "pondering",
        "Restklasse": "unidentifiable",
    }
    arousal = levels(
        low=["neutral", "pondering"], high=["anger", "helplessness", "joy", "surprise"]
    )
    valence = levels(
        negative=["anger", "helplessness"],
        positive=["joy", "neutral", "pondering", "surprise", "unidentifiable"],
    )


def _turns(annotation: Path, recording: Clip) -> Iterator[Clip]:
    tiers = read_tiers(annotation, ["TRN", "USH"])
    if absent := [name for name, spans in tiers.items() if not spans]:
        yield recording._replace(left_out=f"{annotation.name} has no {absent[0]} tier")
        return
    states = [span._replace(label=span.label.translate(_WITHOUT_UMLAUTS)) for span in tiers["USH"]]
    for turn in tiers["TRN"]:
        label = longest_overlap(turn, states)
        yield recording._replace(
            label=label,
            start=turn.begin / TICKS_PER_SECOND,
            end=turn.end / TICKS_PER_SECOND,
            left_out=None if label else "no user state is annotated during this turn",
        )
