"""`xc export`: a model as one ONNX file, from a waveform to its answer for a lone clip."""
