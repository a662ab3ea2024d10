"""The corpora in `descriptions/`."""

from pathlib import Path

from xcorpus import Corpus, LabelMapping, hookimpl
from xcorpus_corpora import described_corpora


class CremaDLabels(LabelMapping):
    """CREMA-D's three-letter codes."""

    name = "cremad"
    emotions = dict(ANG="anger", DIS="disgust", FEA="fear", HAP="joy", NEU="neutral", SAD="sadness")


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return described_corpora(Path(__file__).with_name("descriptions"))


@hookimpl
def xcorpus_mappings() -> list[LabelMapping]:
    return [CremaDLabels()]
