"""Between files and `Document`s: CoNLL, CoNLL-U and JSON lines.

`documents` is the way in. A format is a reader and a writer, which it picks by what `detection` says.
"""
