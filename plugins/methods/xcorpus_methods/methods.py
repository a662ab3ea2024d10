"""The methods that runs use without `--method`, and the checks of a run's plan."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import xcorpus
from xcorpus import Floats, Ids, Method, State, hookimpl
from xcorpus_methods.fusion.method import Fusion

if TYPE_CHECKING:
    from xcorpus import Answer, Clips, Components, Experiment


class Plain(Method):
    """The --classifier, with --select, --tune and --adapt."""

    name, uses_test_audio = "plain", False

    def fit(self, train: Clips, labels: Ids) -> State:
        return self._default().fit(train, labels)

    def predict(self, state: State, test: Clips) -> Answer | Floats:
        return self._default().predict(state, test)

    def _default(self) -> Method:
        return self.for_run(xcorpus.Experiment(()), xcorpus.Components())

    def for_run(self, experiment: Experiment, components: Components) -> Method:
        from xcorpus_methods.plain.learning import Learner
        from xcorpus_methods.plain.method import Classifying

        adapter = components.get("adapter", experiment.adapt) if experiment.adapt else None
        return Classifying(Learner.of(experiment, components), adapter)


class Regression(Method):
    """The regressor of a task of ratings. Runs choose it by themselves."""

    name, uses_test_audio = "regression", False
    rates = True

    def fit(self, train: Clips, labels: Ids) -> State:
        from xcorpus_methods.ratings.regression import Regressor

        return {"regressor": Regressor.fitted(train, labels)}

    def predict(self, state: State, test: Clips) -> Floats:
        from xcorpus_methods.ratings.regression import rated

        return rated(state, test.features)


@hookimpl
def xcorpus_methods() -> list[Method]:
    return [Plain(), Regression(), Fusion()]


@hookimpl
def xcorpus_check_plan(experiment: Any, splits: Any, utterances: Any, components: Any) -> list[str]:
    from xcorpus_methods.plan_checks.flags import check_plan

    return check_plan(experiment, splits, utterances, components)
