"""The columns that a corpus brought to the utterance table."""

import pandas as pd

from xcorpus import DERIVED_COLUMNS, DIMENSIONS

_ADDED = {
    *DERIVED_COLUMNS,
    *("file", "start", "end", "channel", "channel_index", "speaker", "left_out", "loose"),
    *("label", "emotion", "arousal", "valence", "rating_low", "rating_high"),
    *(f"{name}_source" for name in DIMENSIONS),
}


def own_columns(utterances: pd.DataFrame) -> pd.DataFrame:
    """Give them under their own names, without the `own_` that keeps them apart from xcorpus's."""
    unused = [name for name in ("gender", "group") if not utterances.filter([name]).count().any()]
    own = utterances[[name for name in utterances if name not in (*_ADDED, *unused)]]
    names = {f"own_{name}": name for name in _ADDED | {"reason", "detail"}}
    names |= {f"{name}_rating": name for name in DIMENSIONS}
    return own.rename(columns={old: new for old, new in names.items() if new not in own})
