from .relevance import rank_features as rank_features
from .reproduction import plan as plan
from .reproduction import reproduce as reproduce
