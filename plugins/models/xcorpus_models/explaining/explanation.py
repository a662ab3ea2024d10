"""Says in plain words how a clip's pitch, energy and timing compare, as Marchi et al. aim to."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from xcorpus import Doubles, Rows
from xcorpus_models.explaining.manner import MEASURES

FEWEST_OTHERS = 3
"""Clips by the same speaker that are needed to know what is usual for them."""

_WORDS = {
    "pitch": ("lower", "higher"),
    "melody": ("flatter", "livelier"),
    "energy": ("quieter", "louder"),
    "tempo": ("slower", "faster"),
}
_UNITS = {"pitch": "semitones", "melody": "semitones", "energy": "db", "tempo": "syllables_per_s"}
_LEAST = np.array([1.0, 1.0, 2.0, 0.5])  # smaller differences are not worth a word
_NOTICEABLE = 0.5  # nor are those under this many of a speaker's standard deviations
_NEED_THE_SPEAKER = [MEASURES.index("pitch"), MEASURES.index("energy")]

COLUMNS = ("versus_speaker", "target", "towards_target", *(f"{m}_{_UNITS[m]}" for m in MEASURES))
"""Of an explanation."""


def typical_manners(
    measures: pd.DataFrame, speakers: "pd.Series[str]", labels: Rows, n_classes: int
) -> Doubles:
    """Give a row per class of its difference from a speaker's average over classes.

    Two more rows follow: that average over all speakers, and the spread within a speaker.
    """
    table = measures.assign(label=labels, speaker=speakers.fillna("").to_numpy())[labels >= 0]
    table = table.dropna()
    values, shifts = table[list(MEASURES)], np.zeros((n_classes, len(MEASURES)))
    if table.empty:
        return np.zeros((n_classes + 2, len(MEASURES)))
    for _ in range(10):  # alternate, since speakers may have different shares of the classes
        usual = (values - shifts[table["label"]]).groupby(table["speaker"]).transform("mean")
        means = (values - usual).groupby(table["label"]).mean()
        shifts = (means - means.mean()).reindex(range(n_classes), fill_value=0).to_numpy()
    return np.vstack([shifts, usual.mean(), (values - usual).std(ddof=0)])


def explain(
    measures: pd.DataFrame,
    speakers: "pd.Series[str]",
    predicted: Rows,
    targets: Rows,
    manners: Doubles,
    classes: Sequence[str],
) -> pd.DataFrame:
    """Compare each clip with its speaker's others, and say what would move it towards its target.

    Pitch and level belong to a voice and a microphone, so without the speaker's other clips only
    melody and tempo are compared, with those of the training speakers.
    """
    shifts, (average, spread) = manners[:-2], manners[-2:]
    least = np.maximum(_LEAST, _NOTICEABLE * spread)
    own = measures - _others_mean(measures, speakers)
    usual = _others_mean(measures - shifts[predicted], speakers).to_numpy(copy=True)
    stranger = average.copy()
    stranger[_NEED_THE_SPEAKER] = np.nan
    usual[np.isnan(usual).any(axis=1)] = stranger
    advice = usual + shifts[targets] - measures.to_numpy()
    columns = [
        [_words(row, least, "as usual") for row in own.to_numpy()],
        np.array(classes)[targets],
        [_words(row, least, "no change") for row in advice],
        *own.round(2).to_numpy().T,
    ]
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), measures.index)


def _others_mean(values: pd.DataFrame, speakers: "pd.Series[str]") -> pd.DataFrame:
    by_speaker = values.groupby(speakers, dropna=False)
    others = (by_speaker.transform("count") - 1).mul(speakers.notna(), axis=0)
    return ((by_speaker.transform("sum") - values) / others).where(others >= FEWEST_OTHERS)


def _words(differences: Doubles, least: Doubles, otherwise: str) -> str:
    if np.isnan(differences).all():
        return "too few clips of this speaker"
    words = [
        _WORDS[name][int(difference > 0)]
        for name, difference, limit in zip(MEASURES, differences, least, strict=True)
        if abs(difference) >= limit
    ]
    return ", ".join(words) or otherwise
