"""Trains the built-in model, and scores it on speech that it never saw.

    python plugins/models/scripts/train_starter.py DATA

DATA holds the corpora and the everyday speech of docs/accuracy.md. The model learns only from the
sources that allow any use with credit.
"""

import dataclasses
import sys
import tempfile
from pathlib import Path

import xcorpus_models
from xcorpus_models.model_file import STARTER

sys.path.insert(0, str(Path(__file__).parents[3] / "tests"))
from benchmarks import starter  # type: ignore[import-not-found]


def main(data: Path, scratch: Path) -> None:
    bench = starter.Bench(data)
    scores, everyday = bench.scores(), bench.neutral_shares().mean()
    recall = sum(score.uar for score in scores) / len(scores)
    card = dataclasses.replace(
        bench.model().card,
        scores=tuple(scores),
        expect=(
            f"Clip by clip, this model calls {everyday:.0%} of unseen everyday speech neutral, and "
            f"its mean recall on unseen emotional corpora is {recall:.0%} (chance: 25%); it hears "
            "how speech sounds, not what someone feels."
        ),
    )
    xcorpus_models.save_model(dataclasses.replace(bench.model(), card=card), scratch / "starter")
    STARTER.write_bytes((scratch / "starter").read_bytes())
    print(card.expect, *bench.report(), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
