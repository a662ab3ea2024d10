"""The cache of suspect labels does not outlive the code."""

import pandas as pd

from xcorpus_corpora.inspection import label_checks


def test_other_code_looks_for_suspects_again(tmp_path, monkeypatch):
    runs, none = [], pd.DataFrame({"clip": []})
    monkeypatch.setattr(label_checks, "_contradicted", lambda *given: runs.append(given) or none)
    clips = pd.DataFrame({"usable": [True] * 40, "emotion": "joy", "clip": str(tmp_path)})
    for code in ("old", "old", "new"):
        monkeypatch.setattr(label_checks, "code_digests", lambda *_, code=code: [code])
        label_checks.suspect_labels("a", clips, {"settings": None, "mapping": None})
    assert len(runs) == 2
