import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xcorpus_report
from report.made_up import evaluation, results_of
from xcorpus import Exhibit, XcError
from xcorpus_report.writers.tables import numbers


def cell_of(axes, row, column):
    """Read the topmost number where a row's label and a column's label meet."""
    y = next(
        t.get_position()[1] for t in axes.texts if t.get_text() == row and t.get_ha() == "right"
    )
    x = next(
        t.get_position()[0] for t in axes.texts if t.get_text() == column and t.get_ha() == "center"
    )
    near = [t for t in axes.texts if t.get_position()[0] == x and abs(t.get_position()[1] - y) < 9]
    return near[0].get_text()


def test_the_heat_map_has_training_in_rows_and_tests_in_columns():
    sides = [("x", "x"), ("x", "y"), ("y", "x"), ("z", "z"), ("y+z", "x")]
    results = results_of([evaluation(a, b, 0.2 * at) for at, (a, b) in enumerate(sides)], takes=20)
    (axes,) = xcorpus_report.transfer_figure(results).axes
    for (train, test), uar in zip(sides, results.scores["uar"], strict=True):
        assert cell_of(axes, "all others" if "+" in train else train, test) == f"{100 * uar:.1f}"


def test_a_confusion_matrix_has_the_truth_in_rows():
    results = results_of([evaluation("x", "x")])
    results.predictions["prediction"] = "joy"
    (axes,) = xcorpus_report.confusion_figure(results, 0).axes
    assert [cell_of(axes, "anger (48)", column) for column in ("anger", "joy")] == ["0", "100"]


def test_a_box_shows_extremes_quartiles_and_mean():
    table = pd.DataFrame({"panel": "p", "x": 2, "value": [10, 20, 30, 40, 100]})
    (axes,) = xcorpus_report.exhibit_figure(Exhibit("b", "B", table, chart="boxes")).axes
    _, body, lines = axes.collections
    assert set(body.get_paths()[0].vertices[:, 0]) == {20, 40}
    assert set(np.concatenate(lines.get_segments())[:, 0]) == {10, 20, 30, 40, 100}
    assert axes.lines[0].get_xdata().tolist() == [40]


@settings(max_examples=10)
@given(st.lists(st.integers(-300, 300), min_size=1, max_size=5))
def test_bars_start_at_zero_and_fit_with_their_whiskers(values):
    table = pd.DataFrame({"panel": "p", "x": "same", "series": "s", "value": values, "error": 2})
    (axes,) = xcorpus_report.exhibit_figure(Exhibit("b", "B", table, chart="bars")).axes
    _, bars, whiskers = axes.collections
    assert [set(path.vertices[:, 0]) for path in bars.get_paths()] == [{0, v} for v in values]
    assert [tuple(s[:, 0]) for s in whiskers.get_segments()] == [(v - 2, v + 2) for v in values]
    low, high = axes.get_xlim()
    assert low <= min(0, min(values) - 2) < max(0, max(values) + 2) <= high


def test_box_plots_leave_out_class_sets_that_only_ran_within():
    sets = {"x": ["ab", "ac", "bc", "abc"], "y": ["ab", "ac"]}
    results = results_of([evaluation(a, "x", classes=c) for a in sets for c in sets[a]])
    texts = [text.get_text() for text in xcorpus_report.class_count_figure(results).axes[0].texts]
    assert texts.count("n=2") == 2
    assert "3 classes" not in texts


def test_a_figure_can_be_chosen_and_saved(large_results, tmp_path):
    figure = xcorpus_report.speaker_figure(large_results, method="bands, none", task="arousal")
    assert len(figure.axes) == 4
    xcorpus_report.save_figure(figure, tmp_path / "speakers.svg")
    assert "<dc:date>" not in (tmp_path / "speakers.svg").read_text()


def test_what_cannot_be_drawn_is_explained():
    results = results_of([evaluation("x", "x")])
    with pytest.raises(XcError, match="several --norm"):
        xcorpus_report.normalizer_figure(results)
    with pytest.raises(XcError, match="It has 'bands, speaker'"):
        xcorpus_report.transfer_figure(results, method="other")
    with pytest.raises(XcError, match="number 5"):
        xcorpus_report.confusion_figure(results, 5)


@pytest.mark.parametrize(
    ("values", "written"),
    [
        ([99.8, 100.0, np.nan], ["99.8", "100.0", "–"]),
        ([3.0, pd.NA, "03"], ["3", "–", "03"]),
        ([1 / 3, 0.0003, -1e-15, True], ["0.33", "0.0003", "0.00", "True"]),
    ],
)
def test_a_column_has_the_decimals_that_it_needs(values, written):
    assert numbers(values) == written
