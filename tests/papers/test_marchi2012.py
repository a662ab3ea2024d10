import numpy as np
import pytest
import soundfile

from corpora import stand_ins
from tones import write_rows
from xcorpus_papers import reproduce


def tables(results):
    return {exhibit.name: exhibit.table for exhibit in results.exhibits}


def test_emodb_comes_near_the_published_figures(real_data):
    results = reproduce("marchi2012", f"emodb={real_data / 'corpora' / 'emodb'}")
    found = tables(results)
    assert list(results.scores["n_test"]) == [205, 205]
    assert list(found["table-ii"]["as published"]) == pytest.approx([99.8, 99.3], abs=1.5)
    ours, paper = found["table-iii"].iloc[:, 2:].to_numpy()
    assert list(paper) == [0.52, 0.25, 0.99]
    assert ours == pytest.approx(paper, abs=0.1)
    assert found["selected"]["feature"].str.match("F0final_sma_quartile").any()


def test_the_paper_s_corpora_fill_table_iv(tmp_path):
    built = dict(emodb=stand_ins.emodb(tmp_path / "e"), ascdb=stand_ins.ascdb(tmp_path / "a", 3))
    results = reproduce("marchi2012", *(f"{name}={folder}" for name, folder in built.items()))
    table = tables(results)["table-iv"].set_index(["test", "train", "source"])
    assert len(table) == (6 + 1) * 3
    assert list(table.loc["emodb:494", "ascdb:control", "paper"].iloc[:4]) == [
        99.4,
        88.5,
        65.0,
        60.1,
    ]
    held_out = results.scores.query("test == 'ascdb:focus' and train == 'emodb:494'").set_index(
        "method"
    )
    row = held_out.query("features == 'pros' and normalizer == 'speaker'")
    assert table["PROS, SN"]["ascdb:focus", "emodb:494", "held out"] == 100 * row["uar"].item()
    assert list(tables(results)["corpora"]["status"] == "used") == [True, False, True, True]


def test_on_noise_only_the_published_protocol_flatters(tmp_path):
    random, rows = np.random.default_rng(0), []
    for number in range(32):
        soundfile.write(tmp_path / f"{number}.wav", random.normal(0, 0.1, 8000), 16_000)
        rows.append(
            dict(
                file=f"{number}.wav", speaker=number // 8, emotion=["anger", "neutral"][number % 2]
            )
        )
    results = reproduce("marchi2012", write_rows(tmp_path / "noise.csv", rows), jobs=1)
    selected = tables(results)["table-ii"].iloc[0]
    assert selected["as published"] > 85
    assert selected["held out"] == 100 * results.scores["uar"][0] < 70
