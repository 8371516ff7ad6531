"""Puts names in the place of pronouns."""
