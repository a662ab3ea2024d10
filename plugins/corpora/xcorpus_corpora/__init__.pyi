from .audit import Audit as Audit
from .audit import inspect_corpus as inspect_corpus
from .download import download_corpus as download_corpus
