import numpy as np
import pytest
import soundfile

import xcorpus_models
from synthetic_speech import THREE, utterance, write_corpora
from tones import write_rows


@pytest.fixture(scope="session")
def parent(tmp_path_factory):
    """A model of three classes, on `pros`."""
    folder = tmp_path_factory.mktemp("parent")
    xcorpus_models.train(*write_corpora(folder)[:2], features="pros", jobs=1, out=folder / "parent")
    return folder / "parent"


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    """A table of synthetic clips, and each file's emotion. The parent lacks joy."""
    folder, rows, truth = tmp_path_factory.mktemp("collection"), [], {}
    for at, emotion in enumerate(np.random.default_rng(0).permutation([*THREE, "joy"] * 18)):
        file = folder / f"{at}.wav"
        soundfile.write(file, utterance(emotion, (140, 150, 160)[at % 3], seed=at), 16_000)
        rows.append({"file": file.name, "speaker": f"=s{at % 3}"})
        truth[str(file)] = str(emotion)
    return write_rows(folder / "clips.csv", rows), truth
