"""Loaders for IEMOCAP and MSP-Podcast, and descriptions of the rest of the catalogue."""
