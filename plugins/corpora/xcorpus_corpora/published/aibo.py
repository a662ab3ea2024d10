"""The FAU Aibo Emotion Corpus, as released for the INTERSPEECH 2009 Emotion Challenge."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from xcorpus import Clip, Corpus, LabelMapping, XcError, files_below
from xcorpus_corpora.folders.named_files import audio_by_stem
from xcorpus_corpora.published.text_lines import numbered_lines

_LABEL_FILE = "chunk_labels_5cl_corpus.txt"
_LINE = re.compile(
    r"(?P<name>(?P<child>(?:Ohm|Mont)_[0-9]+)_[0-9]+_[0-9]+)\s+(?P<label>[AENPR])\s+"
    r"(?P<agreement>1(?:\.0*)?|0(?:\.[0-9]*)?|\.[0-9]+)",
    re.IGNORECASE,
)


class Chunk(NamedTuple):
    """A line of the label file. A child is a school and a number, as numbers repeat."""

    name: str
    child: str
    label: str
    agreement: float


class Aibo(Corpus):
    """FAU Aibo: German children talking to a robot, spontaneous, 51 speakers, 5 classes."""

    name = "aibo"
    language, style, checked = "German", "natural", "description"
    citation = (
        "Steidl, Automatic Classification of Emotion-Related User States in Spontaneous "
        "Children's Speech, 2009"
    )
    licence = "by agreement with its makers; reportedly for research only"
    commercial = False
    obtain = "the Pattern Recognition Lab of FAU Erlangen-Nürnberg"
    subsets = ("marchi", "ohm", "mont")
    expected = {"marchi": dict(anger=165, neutral=230)}
    expected_clips = {None: 18_216}
    expected_speakers = {None: 51, "marchi": 11, "ohm": 26, "mont": 25}
    expected_rates = (16_000,)

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        chunks = _all_chunks(path)
        audio = audio_by_stem(path)
        unlisted = sorted(audio.keys() - {chunk.name.lower() for chunk in chunks})
        if subset == "marchi":
            chunks = marchi_subset(chunks)
        elif subset:
            chunks = [chunk for chunk in chunks if chunk.child.lower().startswith(subset)]
        return [
            Clip(
                audio.get(chunk.name.lower(), path / "wav" / f"{chunk.name}.wav"),
                chunk.child,
                chunk.label,
                group=chunk.child.partition("_")[0],
            )
            for chunk in chunks
        ] + [Clip(audio[name], None, None, left_out=f"not in {_LABEL_FILE}") for name in unlisted]


class AiboLabels(LabelMapping):
    """The five classes of the 2009 challenge."""

    name = "aibo"
    emotions = dict(A="anger", E="emphatic", N="neutral", P="positive", R="rest")


def read_chunks(path: Path) -> list[Chunk]:
    """Read a five-class label file."""
    chunks: dict[str, Chunk] = {}
    for place, text in numbered_lines(path):
        if not (line := _LINE.fullmatch(text)):
            raise XcError(
                f"{place} must hold a chunk, a class (A, E, N, P or R) and an agreement from 0 to "
                f"1, as in 'Ohm_01_015_00 N 0.8', not '{text[:60]}'."
            )
        name, child, label = line["name"], line["child"].capitalize(), line["label"].upper()
        if name.lower() in chunks:
            raise XcError(f"{place} lists {name} a second time. Keep one line for it.")
        chunks[name.lower()] = Chunk(name, child, label, float(line["agreement"]))
    return list(chunks.values())


def marchi_subset(chunks: list[Chunk]) -> list[Chunk]:
    """Keep clear anger and neutral, of children who then have 7 or more and fewer than 40."""
    clear = [
        chunk
        for chunk in chunks
        if (chunk.label == "A" and chunk.agreement > 0.7)
        or (chunk.label == "N" and chunk.agreement == 1)
    ]
    count = Counter((chunk.child, chunk.label) for chunk in clear)
    return [c for c in clear if count[c.child, "A"] >= 7 and count[c.child, "N"] < 40]


def _all_chunks(folder: Path) -> list[Chunk]:
    files = [file for file in files_below(folder) if file.name.lower() == _LABEL_FILE]
    if not files:
        raise XcError(
            f"{folder} is not FAU Aibo: it has no {_LABEL_FILE}. Give the folder that holds both "
            "the audio and the labels, or use another loader."
        )
    chunks = read_chunks(files[0])
    for other in files[1:]:
        if set(read_chunks(other)) != set(chunks):
            raise XcError(f"{files[0]} and {other} disagree. Keep one of them.")
    return chunks
