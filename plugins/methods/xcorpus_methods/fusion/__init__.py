"""Late fusion: a classifier for each feature set, and weights for their margins."""
