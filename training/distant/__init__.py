"""Distant supervision: labels plain text with the facts of a knowledge graph."""
