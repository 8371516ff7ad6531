"""From link scores to clusters, one method to a file. `table.py` has those that a span model's config can name."""
