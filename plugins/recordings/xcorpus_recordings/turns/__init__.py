"""Turns that another program or a person has found."""
