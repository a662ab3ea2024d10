"""Normalisers for `--norm`, and the methods that two of them bring."""
