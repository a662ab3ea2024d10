"""Normalisers, evaluators, tasks, the classifier, feature selection and adaptation."""
