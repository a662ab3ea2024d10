"""What a plugin implements, and how it is found.

The heart is `corpus`, `feature_extractor`, `normalizer` and `evaluator`. The other kinds of
component are in `others`, and are found and set in the same way.
"""
