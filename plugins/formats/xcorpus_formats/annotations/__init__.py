"""Time-aligned annotations, for corpora and for the turns of a recording."""
