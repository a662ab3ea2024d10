"""What Schuller et al. (2010) state: their corpora, combinations and published figures."""

TITLES = {
    "emodb:494": "EMO-DB",
    "des": "DES",
    "enterface": "eNTERFACE",
    "susas": "SUSAS",
    "avic": "AVIC",
    "smartkom": "SmartKom",
}
TRAINING_ONLY = ("AVIC", "SUSAS")
GROUPED = ("AVIC", "eNTERFACE", "SmartKom")
"""Evaluated within themselves by groups of speakers."""

NORMALIZERS = {"none": "NN", "corpus": "CN", "speaker": "SN", "speaker-corpus": "SCN"}

COUNTS = {
    "EMO-DB": dict(
        speakers=10, anger=127, boredom=79, disgust=38, fear=55, joy=64, neutral=78, sadness=53
    ),
    "DES": dict(speakers=4, anger=85, joy=86, neutral=85, sadness=84, surprise=79),
    "eNTERFACE": dict(
        speakers=42, anger=200, disgust=189, fear=189, joy=205, sadness=195, surprise=192
    ),
    "SUSAS": dict(speakers=7, fear=484, neutral=701),
    "AVIC": dict(speakers=21, boredom=316, joy=170, neutral=510),
    "SmartKom": dict(speakers=79, anger=224, joy=284, neutral=2196, surprise=71),
}
"""Table II. eNTERFACE's disgust follows from its total."""

_TABLE_IV = {
    "EMO-DB": "AVIC 3; DES 4; eNTERFACE 5; SmartKom 3; eNTERFACE+SUSAS 6; eNTERFACE+SUSAS+DES 6",
    "DES": "EMO-DB 4; eNTERFACE 4; SmartKom 4; EMO-DB+SUSAS 4; EMO-DB+eNTERFACE 5",
    "eNTERFACE": "DES 4; EMO-DB 5; SmartKom 3; EMO-DB+SUSAS 5; EMO-DB+SUSAS+DES 6",
    "SmartKom": "DES 4; EMO-DB 3; eNTERFACE 3; EMO-DB+SUSAS 3; EMO-DB+SUSAS+DES 4; "
    "eNTERFACE+SUSAS 4; eNTERFACE+SUSAS+DES 4",
}
COMBINATIONS = {
    (tuple(train.split("+")), test): int(largest)
    for test, row in _TABLE_IV.items()
    for train, largest in map(str.split, row.split(";"))
}
"""Table IV: training corpora and test corpus, with the most classes that the paper gives them."""

DISTANCE_COLUMNS = ("2", "3", "4", "5", "6", "valence", "arousal", "mean")
DISTANCES = {
    ("uar", "none"): (0.78, 1.32, 1.51, 0.99, 0.81, 0.50, 0.94, 0.98),
    ("uar", "corpus"): (0.83, 0.82, 1.09, 1.07, 0.90, 0.44, 0.62, 0.82),
    ("uar", "speaker"): (0.27, 0.38, 0.42, 0.39, 0.41, 0.43, 0.23, 0.36),
    ("uar", "speaker-corpus"): (0.30, 0.39, 0.47, 0.46, 0.52, 0.42, 0.26, 0.40),
    ("war", "none"): (1.24, 1.82, 1.96, 0.69, 0.71, 0.98, 1.43, 1.26),
    ("war", "corpus"): (0.67, 0.87, 0.94, 0.87, 0.90, 0.63, 0.86, 0.82),
    ("war", "speaker"): (0.61, 0.82, 0.63, 0.58, 0.64, 0.57, 0.72, 0.65),
    ("war", "speaker-corpus"): (0.47, 0.78, 0.70, 0.76, 0.84, 0.32, 0.71, 0.65),
}
"""Table V."""
