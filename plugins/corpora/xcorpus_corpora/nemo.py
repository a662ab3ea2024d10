"""nEMO, emotional speech in Polish."""

import re
from pathlib import Path

from xcorpus import Clip, Corpus, XcError, files_below, hookimpl, read_table
from xcorpus_corpora.named_files import clips_by_name

_NAME = r"(?P<speaker>[A-Z]{2}\d)_(?P<emotion>anger|fear|happiness|neutral|sadness|surprised)_\d+"


class Nemo(Corpus):
    """nEMO: Polish, acted, 9 speakers, 6 emotions."""

    name = "nemo"
    language, style, checked = "Polish", "acted", "audio"
    commercial = False
    citation = "Christop, nEMO: Dataset of Emotional Speech in Polish, LREC-COLING 2024"
    licence = "CC BY-NC-SA 4.0"
    obtain = "https://github.com/amu-cai/nEMO"
    expected = {None: dict(anger=749, fear=736, joy=749, neutral=809, sadness=769, surprise=669)}
    expected_speakers = {None: 9}
    expected_rates = (24_000,)

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        clips = clips_by_name(path, "nEMO", _NAME, _describe)
        found = {clip.file.stem.lower() for clip in clips}
        genders = {}
        for table in (file for file in files_below(path) if file.name.lower() == "data.tsv"):
            for row in read_table(table, ["file_id", "speaker_id"], ["gender"]):
                if Path(row.cells["file_id"]).stem.lower() not in found:
                    raise XcError(
                        f"{row.place} lists {row.cells['file_id']}, which is not in {path}."
                    )
                genders[row.cells["speaker_id"].upper()] = row.cells["gender"]
        return [clip._replace(gender=genders.get(clip.speaker or "")) for clip in clips]


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Nemo()]


def _describe(file: Path, name: re.Match[str]) -> Clip:
    return Clip(file, name["speaker"].upper(), name["emotion"].lower())
