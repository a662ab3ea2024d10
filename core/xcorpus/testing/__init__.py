"""Conformance checks for plugins, in the spirit of scikit-learn's estimator checks.

In a plugin's tests, `check_plugin("name")` is enough. `xc check-plugin` prints the same checks.
"""

from xcorpus.testing.checking import Finding, check_plugin, examine
from xcorpus.testing.examples import write_example_corpus

__all__ = ["Finding", "check_plugin", "examine", "write_example_corpus"]
