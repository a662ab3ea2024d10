from .catalogue import list_corpora as list_corpora
from .descriptions.loader import described_corpora as described_corpora
from .download.command import download_corpus as download_corpus
from .inspection.audit import Audit as Audit
from .inspection.audit import inspect_corpus as inspect_corpus
from .inspection.shortcuts import cue_matrix as cue_matrix
from .inspection.shortcuts import shortcut_scores as shortcut_scores
from .mappings.user_rules import read_mapping as read_mapping
