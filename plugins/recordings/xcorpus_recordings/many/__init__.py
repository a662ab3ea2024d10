"""Many recordings: each is one job for a worker, and is cached whole."""
