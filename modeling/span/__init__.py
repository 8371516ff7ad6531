"""Span-based entity coreference."""
