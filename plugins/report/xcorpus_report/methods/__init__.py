"""The methods paragraph and its references, written from a run's record."""
