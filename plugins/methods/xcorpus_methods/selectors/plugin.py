"""Feature rankings for `--select`."""

from typing import Any

from xcorpus import Floats, Ids, Selector, hookimpl


class InformationGain(Selector):
    """Information gain about the class after Fayyad and Irani's discretisation, as in Weka."""

    name = "information-gain"
    citation = (
        "Fayyad and Irani, Multi-Interval Discretization of Continuous-Valued Attributes for "
        "Classification Learning, IJCAI 1993"
    )

    def merits(self, features: Floats, labels: Ids) -> Any:
        from xcorpus_methods.selectors.information_gain import information_gain

        return information_gain(features, labels)


@hookimpl
def xcorpus_selectors() -> list[Selector]:
    return [InformationGain()]
