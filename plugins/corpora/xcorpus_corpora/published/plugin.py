"""Registers the published corpora, each `NAME.toml` here among them, and what their labels mean."""

from pathlib import Path

from xcorpus import Corpus, LabelMapping, hookimpl
from xcorpus_corpora.descriptions.loader import described_corpora
from xcorpus_corpora.mappings.enterface_susas import EnterfaceLabels, SusasLabels
from xcorpus_corpora.published.aibo import Aibo, AiboLabels
from xcorpus_corpora.published.ascdb import AscDb, AscDbLabels
from xcorpus_corpora.published.avic import Avic, AvicLabels
from xcorpus_corpora.published.des import Des, DesLabels
from xcorpus_corpora.published.emodb import EmoDb, EmoDbLabels
from xcorpus_corpora.published.smartkom import SmartKom, SmartKomLabels


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    described = described_corpora(Path(__file__).parent)
    return [Aibo(), AscDb(), Avic(), Des(), EmoDb(), SmartKom(), *described]


@hookimpl
def xcorpus_mappings() -> list[LabelMapping]:
    coded = AiboLabels(), AscDbLabels(), AvicLabels(), DesLabels(), EmoDbLabels(), SmartKomLabels()
    return [*coded, EnterfaceLabels(), SusasLabels()]
