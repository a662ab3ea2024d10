"""Loaders and descriptions of published corpora, a file for each."""
