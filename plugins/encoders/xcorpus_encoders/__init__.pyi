from .checkpoints import Checkpoint as Checkpoint
from .graph import Graph as Graph
from .memory import free_memory as free_memory
from .network import Network as Network
from .pooling import Window as Window
from .pooling import pooled as pooled
from .pretrained import OnnxEncoder as OnnxEncoder
from .pretrained import Pretrained as Pretrained
