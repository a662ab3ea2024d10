"""Adapters for `--adapt`."""
