from .inputs import load_inputs as load_inputs
