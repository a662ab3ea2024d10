import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_predict

import xcorpus
from tones import write_corpus


def test_the_pieces_give_by_hand_what_xc_run_gives(toys, tmp_path):
    table = write_corpus(tmp_path, "a", 4, blur=0.4)
    found = xcorpus.extract(table, features="bands", jobs=1)
    frame = found.frame()
    normalized = xcorpus.normalize(frame.iloc[:, 3:], frame["speaker"])
    assert list(normalized.columns) == list(frame.columns[3:])
    (split,) = xcorpus.splits(found)
    svm = toys.get("classifier", "svm").estimator(seed=0)
    by_hand = cross_val_predict(svm, normalized, frame["emotion"], cv=split.folds)
    assert list(by_hand) == list(xcorpus.run(table, features="bands").predictions["prediction"])


def test_normalize_takes_plain_lists_and_refuses_text():
    found = xcorpus.normalize(
        [[1], [3], [10], [30]], "a a b b".split(), settings={"speaker.shrinkage": 0}
    )
    assert np.array_equal(found, [[-1], [1], [-1], [1]])
    with pytest.raises(xcorpus.XcError, match="drop file"):
        xcorpus.normalize(pd.DataFrame({"file": ["a.wav"], "x": [1]}), ["s"])


@pytest.mark.parametrize("missing", [None, np.nan])
def test_rows_without_a_speaker_are_not_taken_for_one_speaker(missing):
    speakers = ["ann", "ann", missing, missing]
    with pytest.raises(xcorpus.XcError, match="Row 2 has no speaker"):
        xcorpus.normalize(np.eye(4), speakers)
    assert xcorpus.normalize(np.eye(4), speakers, norm="corpus").std(axis=0) == pytest.approx(1)
