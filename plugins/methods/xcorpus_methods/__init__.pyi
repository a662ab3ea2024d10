from .notebook import normalize as normalize
from .notebook import prepare_corpora as prepare_corpora
from .notebook import splits as splits
from .plain.guide import Guide as Guide
from .ratings.regression import limited as limited
