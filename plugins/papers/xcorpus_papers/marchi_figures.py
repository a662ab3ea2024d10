"""What Marchi et al. (2012) state: their settings, corpora and published figures."""

CLASSES = ("anger", "neutral")
C_VALUES = (0.01, 0.02, 0.05, 0.1, 0.2)
SELECTED = 15

TITLES = {
    "emodb:494": "EMO",
    "aibo:marchi": "AIBO",
    "ascdb:control": "ASC-C",
    "ascdb:focus": "ASC-F",
}

COUNTS = {
    "EMO": dict(speakers=10, anger=127, neutral=78),
    "AIBO": dict(speakers=11, anger=165, neutral=230),
    "ASC-C": dict(speakers=10, anger=38, neutral=40),
    "ASC-F": dict(speakers=4, anger=16, neutral=16),
}
"""Table I."""

WITHIN = {"EMO": (99.8, 99.3), "AIBO": (86.7, 87.1), "ASC-C": (90.4, 86.6), "ASC-F": (95.3, 78.1)}
"""Table II: IS12-IG and PROS."""

CORRELATIONS = {
    "EMO": (0.52, 0.25, 0.99),
    "AIBO": (0.55, 0.33, 1.00),
    "ASC-C": (0.47, 0.34, 1.00),
    "ASC-F": (0.37, 0.24, 0.96),
}
"""Table III: mean, standard deviation and maximum."""

GROUPS = {"EMO": (3, 12, 0), "AIBO": (15, 0, 0), "ASC-C": (8, 7, 0), "ASC-F": (4, 10, 1)}
"""The selected features that are prosodic, spectral and voice quality, from the text."""

ACROSS = {
    ("EMO", "AIBO"): (96.8, 89.0, 50.0, 62.4),
    ("EMO", "ASC-C"): (99.4, 88.5, 65.0, 60.1),
    ("EMO", "ASC-F"): (98.72, 88.3, 53.8, 67.1),
    ("AIBO", "EMO"): (83.5, 72.5, 77.1, 67.3),
    ("AIBO", "ASC-C"): (85.6, 85.2, 70.2, 83.7),
    ("AIBO", "ASC-F"): (83.5, 84.7, 63.5, 78.3),
    ("ASC-C", "EMO"): (75.0, 78.1, 62.5, 62.5),
    ("ASC-C", "AIBO"): (75.0, 81.3, 62.5, 81.3),
    ("ASC-C", "ASC-F"): (81.3, 71.9, 59.4, 75.0),
    ("ASC-F", "EMO"): (64.8, 83.6, 57.8, 62.0),
    ("ASC-F", "AIBO"): (70.2, 84.3, 64.7, 84.4),
    ("ASC-F", "ASC-C"): (66.3, 85.6, 74.4, 84.6),
}
"""Table IV as printed, by test and training set: IS12-IGA without and with SN, then PROS."""
