import socket

import numpy as np
import pandas as pd
import pytest

import xcorpus
from xcorpus_demo.voice import EMOTIONS, Voice, speak


def test_the_demo_runs_the_whole_job_offline_and_says_that_it_is_synthetic(
    xc, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(socket.socket, "__init__")
    shown = xc("demo").out
    assert "speech is synthetic" in shown
    assert shown.splitlines()[-1].strip().startswith("xc run emodb")
    scores = pd.read_csv("xc-demo/results.csv").groupby("kind")["uar"]
    assert scores.size().to_dict() == {"within": 3, "pairwise": 6, "pooled": 3}
    assert scores.mean()["within"] > scores.mean()["pairwise"] > 0.4
    assert "synthetic" in (tmp_path / "xc-demo" / "report.html").read_text()


def test_the_voice_has_the_prosody_that_it_is_given():
    pros = xcorpus.feature_set("pros")
    pitch = next(
        n for n, name in enumerate(pros.names()) if "f0" in name.lower() and "mean" in name
    )
    said = {
        name: speak(Voice(120, 1), manner, np.random.default_rng(0))
        for name, manner in EMOTIONS.items()
    }
    hertz = {name: pros.extract(speech, 16_000)[pitch] for name, speech in said.items()}
    assert hertz["neutral"] == pytest.approx(120, rel=0.15)
    assert hertz["joy"] > hertz["anger"] > hertz["neutral"] > hertz["sadness"]
    assert said["anger"].std() > said["neutral"].std() > said["sadness"].std()
    assert len(said["sadness"]) > len(said["anger"])
