"""Coreference as question answering."""
