"""Tables with raters, ratings, genders and partitions."""

import numpy as np
import pandas as pd

from synthetic_speech import write_corpora

AROUSAL = dict(anger=4.5, neutral=2.8, sadness=1.6)


def synthetic(folder):
    """Give six synthetic speakers' clips, with absolute paths."""
    clips = pd.concat(map(pd.read_csv, write_corpora(folder)), ignore_index=True)
    random = np.random.default_rng(0)
    return clips.assign(
        file=[str(folder / file) for file in clips["file"]],
        gender=clips["speaker"].str[1].map({"1": "male", "2": "female"}),
        partition=clips["speaker"].str[0].map(dict(a="train", b="Validation", c="test")),
        arousal=(clips["emotion"].map(AROUSAL) + random.uniform(-0.4, 0.4, len(clips))).round(2),
    )


def by_rater(clips, raters=3):
    """Give a row for each clip and rater. A fifth of their classes are drawn at random."""
    random = np.random.default_rng(1)
    rows = pd.concat([clips.assign(rater=f"r{n}") for n in range(raters)], ignore_index=True)
    drawn = random.choice(list(AROUSAL), len(rows))
    return rows.assign(
        emotion=rows["emotion"].where(random.random(len(rows)) > 0.2, drawn),
        arousal=(rows["arousal"] + random.normal(0, 0.4, len(rows))).round(1).clip(1, 5),
    )


def emotale(data):
    """Give EmoTale with a row for each clip and listener."""
    folder = data / "corpora" / "emotale"
    wide = pd.read_csv(folder / "annotations.csv")
    speakers = wide["file"].str.split("_").str[1]
    genders = pd.read_csv(folder / "speaker_info.csv", dtype=str).set_index("speaker")["gender"]
    codes = dict(A="anger", B="boredom", H="joy", N="neutral", S="sadness")
    parts = dict(enumerate(["train", "train", "train", "dev", "test"]))
    return pd.concat(
        pd.DataFrame(
            dict(
                file=[str(folder / "wav" / name) for name in wide["file"]],
                speaker=speakers,
                gender=speakers.map(genders),
                partition=(pd.Series(speakers.factorize()[0]) % 5).map(parts),
                rater=rater,
                emotion=wide[f"{rater}_cat"].map(codes),
                arousal=wide[f"{rater}_A"],
                valence=wide[f"{rater}_V"],
                dominance=wide[f"{rater}_D"],
            )
        )
        for rater in ("a1", "a2", "a3")
    )
