"""Files, processes and clusters. Nothing here knows about speech."""
