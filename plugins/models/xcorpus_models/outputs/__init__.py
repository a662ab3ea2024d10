"""The files that `xc predict` writes."""
