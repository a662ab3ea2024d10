from .scaffolding import new_plugin as new_plugin
