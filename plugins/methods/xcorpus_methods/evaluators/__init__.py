"""Evaluators for `--evaluator`."""
