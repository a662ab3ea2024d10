"""The feature sets."""
