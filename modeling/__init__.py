"""Tensors in, tensors out: no text, files or tokenizers."""
