"""IEMOCAP, the Interactive Emotional Dyadic Motion Capture database."""

import re
from collections.abc import Iterator
from pathlib import Path

from xcorpus import Clip, Corpus, LabelMapping, XcError, audio_files, files_below, hookimpl

# The letter after the session names the dialogue, which has both actors. The last is the speaker.
_LINE = re.compile(
    r"\[[\d.\s-]+\]\s+(?P<name>(?P<session>Ses\d\d)[FM]_\w+_(?P<sex>[FM])\w+)\s+"
    r"(?P<label>ang|hap|exc|sad|neu|fru|fea|sur|dis|oth|xxx)\s+"
    r"\[\s*(?P<valence>[\d.]+),\s*(?P<arousal>[\d.]+),\s*(?P<dominance>[\d.]+)\s*\]"
)


class Iemocap(Corpus):
    """IEMOCAP: English, acted dialogues, 10 speakers, 10 classes."""

    name = "iemocap"
    language, style, checked = "English", "acted", "description"
    citation = (
        "Busso et al., IEMOCAP: Interactive Emotional Dyadic Motion Capture Database, "
        "Language Resources and Evaluation 42(4), 2008"
    )
    licence = "by signed release form; reportedly for research only"
    commercial = False
    obtain = "https://sail.usc.edu/iemocap/"
    expected = {None: dict(anger=1103, excitement=1041, joy=595, neutral=1708, sadness=1084)}
    expected_speakers = {None: 10}
    expected_rates = (16_000,)

    def rating_scale(self, path: Path) -> tuple[float, float]:
        return 1, 5

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        evaluations = [
            file
            for file in files_below(path)
            if file.parent.name.lower() == "emoevaluation" and file.suffix.lower() == ".txt"
        ]
        if not evaluations:
            raise XcError(
                f"{path} is not IEMOCAP: it has no dialog/EmoEvaluation/*.txt. Give the folder "
                "that holds Session1 to Session5, or use another loader."
            )
        # A turn lies in a folder named after its dialogue; whole dialogues lie elsewhere.
        turns = {f.stem: f for f in audio_files(path) if f.stem.rpartition("_")[0] == f.parent.name}
        clips = []
        for evaluation in evaluations:
            usual = evaluation.parent.parent.parent / "sentences" / "wav" / evaluation.stem
            for line in _label_lines(evaluation):
                file = turns.get(line["name"], usual / f"{line['name']}.wav")
                label = None if line["label"] == "xxx" else line["label"]
                gender = "female" if line["sex"] == "F" else "male"
                speaker = line["session"] + line["sex"]
                ratings = {name: line[name] for name in ("arousal", "valence", "dominance")}
                clips.append(
                    Clip(
                        file, speaker, label, gender=gender, group=line["session"], columns=ratings
                    )
                )
        unlisted = sorted(set(turns.values()) - {clip.file for clip in clips})
        return clips + [Clip(f, None, None, left_out="not in EmoEvaluation") for f in unlisted]


class IemocapLabels(LabelMapping):
    """IEMOCAP's three-letter codes. Excitement is not merged with joy."""

    name = "iemocap"
    emotions = dict(
        ang="anger", hap="joy", exc="excitement", sad="sadness", neu="neutral",
        fru="frustration", fea="fear", sur="surprise", dis="disgust", oth="other",
    )  # fmt: skip


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Iemocap()]


@hookimpl
def xcorpus_mappings() -> list[LabelMapping]:
    return [IemocapLabels()]


def _label_lines(file: Path) -> Iterator[re.Match[str]]:
    """Yield the lines with the raters' consensus. The others are comments and single ratings."""
    text = file.read_text("utf-8-sig", errors="replace")
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if match := _LINE.fullmatch(line):
            yield match
        elif line and not line.startswith(("%", "C-", "A-")) and re.search(r"^\[|Ses\d|\0", line):
            raise XcError(
                f"{file}, line {number} must hold times, a turn, a class and three ratings, as in "
                "'[6.29 - 8.23] Ses01F_impro01_F000 neu [2.5, 2.5, 2.5]'. Copy the file again."
            )
