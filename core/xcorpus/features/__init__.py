"""From an utterance table to a feature matrix, through the cache."""
