"""Teaching a model with a few labels of the recordings that it is used on."""
