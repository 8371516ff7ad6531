"""Rewrites pieces of a text so that each can be read without the rest."""
