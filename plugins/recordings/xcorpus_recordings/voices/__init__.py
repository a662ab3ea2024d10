"""Tells apart the voices that share a channel."""
