"""Loaders for IEMOCAP, CREMA-D and MSP-Podcast."""
