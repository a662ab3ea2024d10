"""From features to predictions: plans the splits, keeps their sides apart, and runs each fold."""
