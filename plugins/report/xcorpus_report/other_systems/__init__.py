"""`xc score`: another system's answers as a run."""
