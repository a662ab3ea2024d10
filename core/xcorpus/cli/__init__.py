"""The command line. Every command comes from a plugin."""
