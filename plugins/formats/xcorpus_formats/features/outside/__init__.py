"""Features that were made elsewhere: `--features FILE`."""
