"""A user's own corpus as a folder."""
