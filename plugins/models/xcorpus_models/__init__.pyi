from .held_out import Validated as Validated
from .held_out import fit_and_validate as fit_and_validate
from .held_out import rate_and_validate as rate_and_validate
from .model import Model as Model
from .model_file import load_model as load_model
from .model_file import save_model as save_model
from .predicting import predict as predict
from .training import train as train
