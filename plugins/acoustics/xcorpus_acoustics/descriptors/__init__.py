"""Contours of a signal, frame by frame."""
