"""Carries the labels of an English text over to its Chinese translation."""
