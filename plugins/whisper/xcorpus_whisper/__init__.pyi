from .checkpoints import Checkpoint as Checkpoint
from .pooling import Window as Window
from .pooling import pooled as pooled
from .pretrained import Pretrained as Pretrained
