"""The functions behind the commands, for scripts and notebooks."""
