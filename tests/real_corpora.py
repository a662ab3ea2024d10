"""The six real corpora below $XC_TEST_DATA, as CORPUS arguments. Three are read through tables."""

import pandas as pd

NAMES = ("emodb", "ravdess", "nemo", "emotale", "banglaser", "urdu")
FOUR = ["anger", "joy", "neutral", "sadness"]

_EMOTALE = dict(A="anger", B="boredom", H="joy", N="neutral", S="sadness")
_BANGLASER = {"01": "joy", "02": "sadness", "03": "anger", "04": "surprise", "05": "neutral"}
_DESCRIBE = {
    "emotale": lambda file: (file.stem.split("_")[1], _EMOTALE[file.stem.split("_")[2]]),
    "banglaser": lambda file: (file.stem.split("-")[6], _BANGLASER[file.stem.split("-")[2]]),
    "urdu": lambda file: (file.stem.split("_")[0], file.parent.name),
}


def argument(name, data, scratch):
    """Name a corpus in `data/corpora`. If it has no loader, its table is written to `scratch`."""
    folder = (data / "corpora" / name).resolve()
    if name not in _DESCRIBE:
        return f"{name}={folder}"
    files = sorted(file for file in folder.rglob("*") if file.suffix in (".flac", ".opus", ".wav"))
    rows = [(file, *_DESCRIBE[name](file)) for file in files]
    table = scratch / f"{name}.csv"
    pd.DataFrame(rows, columns=["file", "speaker", "emotion"]).to_csv(table, index=False)
    return str(table)
