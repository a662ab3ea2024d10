"""Classifiers for `--classifier`."""
