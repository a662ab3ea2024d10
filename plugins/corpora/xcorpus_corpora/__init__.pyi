from .audit import Audit as Audit
from .audit import inspect_corpus as inspect_corpus
from .described import described_corpora as described_corpora
from .download import download_corpus as download_corpus
from .listing import list_corpora as list_corpora
