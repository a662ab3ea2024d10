"""A row for each recording and speaker."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from xcorpus_models.outputs.turns import HEATED_ENOUGH, Predictions, Turn, heated_moments, shares


def summary(predictions: Predictions) -> pd.DataFrame:
    """Give `file`, `speaker`, `seconds`, each class's share or mean rating, and `peak_start`.

    Only turns with an answer count. A speaker or file without any has 0 seconds. If any speaker
    was told by the voice alone, `guessed` follows.
    """
    card, rows = predictions.model.card, []
    for recording in predictions.recordings():
        by_speaker = defaultdict[str, list[Turn]](list)
        for turn in recording.turns:
            by_speaker[turn.speaker.removesuffix(turn.dimension).strip()].append(turn)
        unheard = {row.speaker for row in recording.rejected if row.speaker}
        for speaker in sorted({*by_speaker, *unheard}) or [""]:
            turns = by_speaker[speaker]
            seconds = sum(t.end - t.start for t in turns if t.dimension == turns[0].dimension)
            if turns and not seconds:  # a whole clip in memory, whose length is not kept
                turns, seconds = [turn._replace(end=1.0) for turn in turns], np.nan
            if not turns:
                values = [np.nan] * len(card.classes)
            elif card.scale:
                values = [mean_rating(turns, name) for name in card.classes]
            else:
                values = list(shares(turns, card.classes).values())
            rows.append([recording.file, speaker or None, round(seconds, 3), *values, _peak(turns)])
    table = pd.DataFrame(rows, columns=["file", "speaker", "seconds", *card.classes, "peak_start"])
    if guessed := {(row.file, row.speaker) for row in predictions.rows if row.guessed}:
        table["guessed"] = [(file, speaker) in guessed for file, speaker, *_ in rows]
    return table


def mean_rating(turns: Sequence[Turn], dimension: str) -> float:
    """Weigh each turn by its length."""
    rated = [(t.rating or 0.0, t.end - t.start) for t in turns if t.dimension == dimension]
    ratings, lengths = zip(*rated, strict=True)
    return float(np.average(ratings, weights=lengths))


def _peak(turns: Sequence[Turn]) -> float:
    """A calm speaker's minute starts with the turn that is least calm."""
    highest = max((turn.heat for turn in turns if turn.heat is not None), default=0.0)
    moments = heated_moments(turns, most=1, least=min(HEATED_ENOUGH, highest))
    return moments[0].start if moments else np.nan
