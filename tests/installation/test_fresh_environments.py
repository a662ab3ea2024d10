"""Installs the last commit as users do. It takes minutes, so it runs only when asked to."""

import json
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

REPOSITORY = Path(__file__).parents[2]
PYTHONS = os.environ.get("XC_TEST_PYTHONS", "").split()
USES = {
    "corpus": ["mine=xc-demo/corpora/synthetic-room"],
    "description": ["mine=xc-demo/corpora/synthetic-room"],
    "features": ["xc-demo/corpora/synthetic-room.csv", "--features", "mine"],
    "normalizer": ["xc-demo/corpora/synthetic-room.csv", "--norm", "mine"],
    "evaluator": ["xc-demo/corpora/synthetic-room.csv", "--evaluator", "mine"],
}

pytestmark = pytest.mark.skipif(not PYTHONS, reason="set XC_TEST_PYTHONS (see CONTRIBUTING.md)")


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("python", PYTHONS)
def test_it_installs_runs_the_demo_and_takes_plugins(tmp_path, empty_cache, python, source):
    def run(program, *arguments):
        command = [tmp_path / "env" / "bin" / program, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def installed():
        return [
            e["kind"]
            for e in json.loads(run("xc", "list-plugins", "--json"))
            if e["name"] == "mine"
        ]

    subprocess.run([python, "-m", "venv", tmp_path / "env"], check=True)
    package = f"git+{REPOSITORY.as_uri()}"
    if source == "wheel":
        run("pip", "wheel", "--no-deps", package)
        (package,) = tmp_path.glob("xcorpus-*.whl")
    run("pip", "install", package)
    assert "synthetic" in run("xc", "demo")
    assert (tmp_path / "xc-demo" / "report.html").exists()
    clip = tmp_path / "xc-demo/corpora/synthetic-studio/studio1-anger-1.wav"
    if real := os.environ.get("XC_TEST_DATA"):
        clip = Path(real, "corpora/emodb/wav/03a01Wa.wav").resolve()
    run("xc", "predict", "starter", clip, "--out", "said.json")
    (said,) = json.loads((tmp_path / "said.json").read_text())
    assert said["emotion"] == "anger" or not real
    if real:
        clips = sorted(clip.parent.glob("03a0*.wav"))
        run("xc", "teach", "starter", *clips, "--labels", "labels.csv", "--ask", "6")
        asked = pd.read_csv(tmp_path / "labels.csv")
        emotions = ["anger" if Path(file).stem[5] == "W" else "neutral" for file in asked["file"]]
        asked.assign(emotion=emotions).to_csv(tmp_path / "labels.csv", index=False)
        run("xc", "teach", "starter", *clips, "--labels", "labels.csv", "--out", "mine.model")
        assert "anger" in run("xc", "predict", "mine.model", clip, "--speakers", "auto")

    run("pip", "install", f"git+{REPOSITORY.as_uri()}#subdirectory=plugins/more-corpora")
    assert len(json.loads(run("xc", "corpora", "--json"))) >= 50

    for kind, arguments in USES.items() if source == "wheel" else ():
        run("xc", "new-plugin", "mine", "--kind", kind, "--out", kind)
        run("pip", "install", f"./{kind}")
        assert installed() == [kind.replace("description", "corpus")]
        run("xc", "check-plugin", "mine", "--data", "xc-demo/corpora/synthetic-room")
        assert "UAR" in run("xc", "run", *arguments, "--jobs", "2", "--out", "out")
        assert 'name = "mine"' in (tmp_path / "out" / "run.toml").read_text()
        run("pip", "uninstall", "-y", "xcorpus-mine")
        assert installed() == []
