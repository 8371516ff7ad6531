"""Text in, plain dicts out."""
