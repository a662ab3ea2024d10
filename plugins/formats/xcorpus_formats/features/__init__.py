"""Feature files, and `xc extract`."""
