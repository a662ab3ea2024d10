import dataclasses
import warnings

import pandas as pd
import pytest

from report.made_up import AWKWARD, evaluation, results_of, schuller_sized
from xcorpus import Exhibit, Note
from xcorpus_report import write_report


@pytest.fixture(scope="session")
def awkward_results():
    """Awkward text wherever a user or a study can put some, and a corpus of 1,000 speakers."""
    names = AWKWARD[1], AWKWARD[5]
    evaluations = [
        evaluation(a, b, classes=AWKWARD[:6], speakers=AWKWARD if b == names[0] else 1000)
        for a in names
        for b in names
    ]
    evaluations[1] |= {"left_out_speaker": 77, "train_counts": [50, 10, 10, 10, 10, 10]}
    results = results_of(evaluations, takes=1).noting(
        Note("This speech is synthetic.", "synthetic"), *AWKWARD
    )
    mixed = pd.DataFrame({"[name]": AWKWARD, "$": [99.8, None, "n/a", 3, 0.5, -1.5, 1, 2, 3]})
    chart = pd.DataFrame({"panel": "$a^$", "x": AWKWARD, "series": AWKWARD[::-1], "value": 12.5})
    exhibits = [
        Exhibit("scores", "Table <b>1</b> & 100%", mixed, "Caption_with #signs"),
        Exhibit("bars", "Bars", chart.assign(error=1), chart="bars"),
        Exhibit("boxes", "Boxes", chart.assign(value=[None, *range(8)]), chart="boxes"),
        Exhibit("empty", "Empty", chart[:0], chart="bars"),
    ]
    skipped = pd.DataFrame(dict.fromkeys(results.skipped.columns, AWKWARD))
    return dataclasses.replace(results, exhibits=exhibits, skipped=skipped)


@pytest.fixture(scope="session")
def awkward_report(awkward_results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        write_report(awkward_results, folder)
    return folder


@pytest.fixture(scope="session")
def large_results():
    return schuller_sized()


@pytest.fixture(scope="session")
def large_report(large_results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    write_report(large_results, folder)
    return folder
