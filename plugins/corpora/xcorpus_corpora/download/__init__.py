"""`xc download`."""
