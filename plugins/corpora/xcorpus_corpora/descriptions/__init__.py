"""Corpora that a TOML file describes."""
