"""Between files and `Document`s: CoNLL, CoNLL-U and JSON lines."""
