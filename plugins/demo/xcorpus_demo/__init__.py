"""Synthetic corpora, and `xc demo`, which evaluates on them."""
