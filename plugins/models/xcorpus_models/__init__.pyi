from .model import Model as Model
from .model_file import load_model as load_model
from .model_file import save_model as save_model
from .predicting import predict as predict
from .training import train as train
