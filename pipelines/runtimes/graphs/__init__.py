"""Writes ONNX graphs from torch models: an encoder from its weights, and heads by tracing their own code."""
