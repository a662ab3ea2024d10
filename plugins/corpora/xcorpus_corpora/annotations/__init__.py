"""Time-aligned annotations, as segments."""
