"""Trains and scores `EventCorefModel`."""
