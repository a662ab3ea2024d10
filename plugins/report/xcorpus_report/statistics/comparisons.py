"""Compares methods that were tested on the same clips."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from xcorpus import SAME_TEST, UAR, Doubles, Estimate, jackknife
from xcorpus_report.statistics.means import interval
from xcorpus_report.statistics.pairing import Pair
from xcorpus_report.wording import DIFFERENCE

_COLUMNS = [
    *SAME_TEST, "metric", "method_a", "method_b", "n_test", *DIFFERENCE,
    "only_a_right", "only_b_right", "mcnemar_p",
]  # fmt: skip
_SAME_MEAN = ["kind", "task", "target", "split", "condition", "metric"]


def compare(pairs: Sequence[Pair]) -> pd.DataFrame:
    """Give a row for each pair.

    `difference` is b's score minus a's. Its intervals are jackknifed over speakers and hold jointly
    at 95% over the whole table (Bonferroni). McNemar's exact test, for classes, treats clips as
    independent; `mcnemar_p_holm` is corrected for the whole table. A method that depends on the
    seed gets no such test, and an interval only if it ran with several seeds.
    """
    rows = []
    for pair in pairs:
        a, b, (hit_a, hit_b), estimate = pair.a, pair.b, pair.right, _difference([(1, pair)])
        only = int((hit_a & ~hit_b).sum()), int((hit_b & ~hit_a).sum())
        repeatable = all(len(set(s.values())) == 1 < len(s) for s in pair.seeds.values())
        p_value = mcnemar(*only) if repeatable else math.nan
        test = (*only, p_value) if a["metric"] == UAR.name else (math.nan,) * 3
        about = *(a[key] for key in SAME_TEST), a["metric"], a["method"], b["method"], len(hit_a)
        rows.append((*about, *interval(estimate, -1, len(pairs)), *test))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    tested = table["mcnemar_p"].dropna()
    return table.assign(mcnemar_p_holm=pd.Series(holm(tested.to_numpy(float)), tested.index))


def compare_means(pairs: Sequence[Pair]) -> pd.DataFrame:
    """Give the mean difference of two methods for each kind of split and task that has several.

    Test corpora count equally. The intervals are as in `compare`, and hold jointly at 95%.
    """
    groups = defaultdict[tuple[str, ...], list[Pair]](list)
    for pair in pairs:
        methods = pair.a["method"], pair.b["method"]
        groups[*(pair.a[key] for key in _SAME_MEAN), *methods].append(pair)
    rows, several = [], {key: group for key, group in groups.items() if len(group) > 1}
    for key, group in several.items():
        tests = Counter(pair.a["test"] for pair in group)
        estimate = _difference([(1 / (len(tests) * tests[pair.a["test"]]), pair) for pair in group])
        rows.append((*key, len(group), *interval(estimate, -1, len(several))))
    header = [*_SAME_MEAN, "method_a", "method_b", "evaluations", *DIFFERENCE]
    return pd.DataFrame(rows, columns=header)


def _difference(weighted: Sequence[tuple[float, Pair]]) -> Estimate:
    """Sum weighted differences, with the sum's error over speakers and over seeds."""
    estimate = jackknife(
        (share * weight, tally) for share, pair in weighted for weight, tally in pair.terms
    )
    sums = defaultdict[str, defaultdict[int, float]](lambda: defaultdict(float))
    for share, pair in weighted:
        for method, scores in pair.seeds.items():
            mean = math.fsum(scores.values()) / len(scores)
            for seed, score in scores.items():
                sums[method][seed] += share * (score - mean)
    return estimate.over_seeds(*(list(shifts.values()) for shifts in sums.values()))


def mcnemar(only_a: int, only_b: int) -> float:
    """Give the exact two-sided p-value from the clips that only one method got right."""
    return min(1.0, 2 * float(special.bdtr(min(only_a, only_b), only_a + only_b, 0.5)))


def holm(p_values: Doubles) -> Doubles:
    """Correct p-values for their number, by Holm's step-down rule."""
    order = np.argsort(p_values, kind="stable")
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    corrected: Doubles = np.minimum(stepped, 1)[np.argsort(order)]
    return corrected
