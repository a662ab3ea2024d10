"""The corpora in `descriptions/`."""

from pathlib import Path

from xcorpus import Corpus, hookimpl
from xcorpus_corpora import described_corpora


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return described_corpora(Path(__file__).with_name("descriptions"))
