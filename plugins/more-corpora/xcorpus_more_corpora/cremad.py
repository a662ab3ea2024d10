"""CREMA-D, the Crowd-sourced Emotional Multimodal Actors Dataset."""

import re
from pathlib import Path

import xcorpus
from xcorpus import (
    AUDIO_EXTENSIONS,
    Clip,
    Corpus,
    LabelMapping,
    XcError,
    audio_files,
    files_below,
    hookimpl,
    read_table,
)

# Some copies spell one file's level X instead of XX, so a take is known by the first letter.
_NAME = re.compile(
    r"(?P<take>(?P<actor>10\d\d)_[A-Z]{3}_(?P<emotion>ANG|DIS|FEA|HAP|NEU|SAD)_[LMHX])[ODIX]?",
    re.IGNORECASE,
)


class CremaD(Corpus):
    """CREMA-D: English, acted, 91 speakers, 6 emotions, labelled as the actors intended."""

    name = "cremad"
    language, style, checked = "English", "acted", "file list"
    commercial = True
    citation = (
        "Cao, Cooper, Keutmann, Gur, Nenkova and Verma, CREMA-D: Crowd-Sourced Emotional "
        "Multimodal Actors Dataset, IEEE Transactions on Affective Computing 5(4), 2014"
    )
    licence = "ODbL and DbCL"
    obtain = "https://github.com/CheyneyComputerScience/CREMA-D"
    expected = {
        None: dict(anger=1271, disgust=1271, fear=1271, joy=1271, neutral=1087, sadness=1271)
    }
    expected_speakers = {None: 91}
    expected_rates = (16_000,)

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        files = audio_files(path)
        # The release has every take again as MP3 and as video.
        files = [file for file in files if file.parent.name.lower() == "audiowav"] or files
        files.sort(key=lambda f: (f.stem.upper(), AUDIO_EXTENSIONS.index(f.suffix.lower())))
        names = {file: _NAME.fullmatch(file.stem) for file in files}
        if (fitting := sum(map(bool, names.values()))) < max(1, len(files) / 2):
            raise XcError(
                f"{path} is not CREMA-D: {fitting} of its {len(files)} audio files are named like "
                "1087_IWL_ANG_XX.wav. Use another loader, or a table."
            )
        genders, first, clips = _genders(path), dict[str, Path](), []
        for file, name in names.items():
            if not name:
                clips.append(Clip(file, None, None, left_out="not named like a file of CREMA-D"))
                continue
            actor, original = name["actor"], first.setdefault(name["take"].upper(), file)
            if original != file and xcorpus.same_recording(original, file) is False:
                raise XcError(
                    f"{original} and {file} are named alike but hold different audio. Give the "
                    "folder that holds only the ones to use."
                )
            copy = None if original == file else f"a second copy of {original.relative_to(path)}"
            label = name["emotion"].upper()
            clips.append(Clip(file, actor, label, gender=genders.get(actor), left_out=copy))
        return clips


class CremaDLabels(LabelMapping):
    """CREMA-D's three-letter codes."""

    name = "cremad"
    emotions = dict(ANG="anger", DIS="disgust", FEA="fear", HAP="joy", NEU="neutral", SAD="sadness")


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [CremaD()]


@hookimpl
def xcorpus_mappings() -> list[LabelMapping]:
    return [CremaDLabels()]


def _genders(folder: Path) -> dict[str, str]:
    return {
        row.cells["ActorID"]: row.cells["Sex"].lower()
        for file in files_below(folder)
        if file.name.lower() == "videodemographics.csv"
        for row in read_table(file, ["ActorID", "Sex"])
    }
