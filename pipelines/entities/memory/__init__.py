"""Scores each mention against the entities so far, and not only against their mentions."""
