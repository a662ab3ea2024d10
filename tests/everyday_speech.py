"""The unacted speech below $XC_TEST_DATA/everyday, as tables of clips that count as neutral."""

import itertools

import numpy as np
import pandas as pd
import soundfile

SOURCES = ("librispeech", "speechocean", "ami", "coraa")
_COLUMNS = ["file", "start", "end", "speaker", "emotion"]


def clips(name, data):
    """List a source's clips. Those of the meetings are the turns of a second or more."""
    folder = (data / "everyday").resolve()
    if name == "ami":
        return _turns(folder / name)
    table = pd.read_csv(folder / "clips.csv", dtype=str).query("source == @name")
    table = table.assign(file=[str(folder / file) for file in table["file"]])
    return table.reindex(columns=[*_COLUMNS, "age"]).reset_index(drop=True)


def pieces(table, count=2):
    """Draw pieces as long as acted sentences from longer clips, so that length tells nothing."""
    random, rows = np.random.default_rng(0), []
    for row in table.to_dict("records"):
        share = soundfile.info(row["file"]).duration / count
        for number in range(count):
            seconds = min(share, random.uniform(1.2, 4))
            start = round(number * share + random.uniform(0, share - seconds), 2)
            rows.append(row | dict(start=start, end=round(start + seconds - 0.01, 2)))
    return pd.DataFrame(rows)


def _turns(folder):
    rows = []
    for file in sorted(folder.glob("*.rttm")):
        audio = file.with_suffix(".opus")
        for words in map(str.split, file.read_text(encoding="utf-8").splitlines()):
            start, seconds = float(words[3]), float(words[4])
            edges = np.linspace(start, start + seconds, int(seconds // 5) + 2).round(2)
            edges = edges.clip(max=soundfile.info(audio).duration)
            rows += [(str(audio), a, b, words[7], "neutral") for a, b in itertools.pairwise(edges)]
    return pd.DataFrame(rows, columns=_COLUMNS).query("end - start >= 1").reset_index(drop=True)
