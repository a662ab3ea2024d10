"""Feature rankings for `--select`."""
