"""What formats must do. A check's docstring is what users see."""

import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import xcorpus
from xcorpus.hooks.format import Format


def claims_extensions(form: Format) -> None:
    """It is an audio, table or feature format, and lists extensions such as `.ul`."""
    if getattr(form, "holds", None) not in ("audio", "table", "features"):
        raise AssertionError("Subclass AudioFormat, TableFormat or FeatureFormat.")
    if not form.extensions or not all(re.fullmatch(r"\.[^./]+", e) for e in form.extensions):
        raise AssertionError('Write `extensions` as a list, each with one dot in front: [".ul"].')


def keeps_features(form: Any) -> None:
    """If it is a feature format, it reads back what it wrote."""
    if form.holds != "features":
        return
    text = {"file": ["a, 'b'.wav", "é.wav"], "speaker": ["03", "NA"], "emotion": ["=x", "fear"]}
    table = pd.DataFrame(text).assign(pitch=np.array([1 / 3, -1e-9], np.float32))
    with tempfile.TemporaryDirectory() as scratch:
        form.write(table, file := Path(scratch, "features" + form.extensions[0]))
        pd.testing.assert_frame_equal(form.read(file), table, check_dtype=False, atol=0, rtol=1e-6)


def reads_its_files(form: Any, folder: Path) -> None:
    """It reads your files that have its extensions."""
    extensions = [extension.lower() for extension in form.extensions]
    files = [file for file in xcorpus.files_below(folder) if file.suffix.lower() in extensions]
    if not files:
        raise AssertionError(f"No file in {folder} ends in {' or '.join(extensions)}.")
    for file in files:
        if form.holds == "audio":
            xcorpus.load_audio(file)
        elif not list(form.read(file) if form.holds == "table" else form.read(file).index):
            raise AssertionError(f"It found no rows in {file}.")


FORMAT = (claims_extensions, keeps_features, reads_its_files)
