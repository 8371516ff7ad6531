"""Corpora, metrics, recipes and the training loop."""
