"""Trains the built-in model, and scores it on corpora that it never saw.

    python plugins/models/scripts/train_starter.py DATA

DATA/corpora holds the six corpora of docs/accuracy.md. The model learns only from the two that
allow any use with credit.
"""

import dataclasses
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import xcorpus
import xcorpus_models
from xcorpus_models.model import Score
from xcorpus_models.model_file import STARTER

sys.path.insert(0, str(Path(__file__).parents[3] / "tests"))
import real_corpora  # type: ignore[import-not-found]

UNSEEN = ("ravdess", "nemo", "emotale", "urdu")


def scored(model: xcorpus_models.Model, name: str, argument: str, head: str) -> Score:
    clips = xcorpus.load_corpora(argument).utterances
    table = xcorpus_models.predict(model, clips[["file", "speaker"][: 1 + (head == "grouped")]])
    classes = pd.Index(model.card.classes)
    truth, said = (
        classes.get_indexer(pd.Index(clips["emotion"])),
        classes.get_indexer(pd.Index(table["emotion"])),
    )
    speakers = clips["person"].factorize()[0]
    uar = xcorpus.UAR.tally(truth[truth >= 0], said[truth >= 0], speakers[truth >= 0]).estimate()
    return Score(head, name, True, uar.value, *uar.interval())


def main(data: Path, scratch: Path) -> None:
    named = {name: real_corpora.argument(name, data) for name in real_corpora.NAMES}
    model = xcorpus_models.train(
        named["emodb"],
        named["banglaser"],
        features="whisper",
        classifier="offset-svm",
        classes=real_corpora.FOUR,
    )
    scores = [scored(model, name, named[name], head) for head in model.heads for name in UNSEEN]
    alone, grouped = (np.mean([s.uar for s in scores if s.head == head]) for head in model.heads)
    card = dataclasses.replace(
        model.card,
        scores=tuple(scores),
        expect=(
            f"On four corpora that it never saw, this model's mean recall is {alone:.0%}, or "
            f"{grouped:.0%} with speakers (chance: 25%); it hears how speech sounds, not what "
            "someone feels."
        ),
    )
    xcorpus_models.save_model(dataclasses.replace(model, card=card), scratch / "starter")
    STARTER.write_bytes((scratch / "starter").read_bytes())
    print(pd.DataFrame(scores).round(3), card.expect, sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
