"""`xc predict --explain`."""
