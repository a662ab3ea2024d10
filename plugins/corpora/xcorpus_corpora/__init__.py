"""Corpus loaders, their label mappings, and the commands that fetch and audit corpora."""
