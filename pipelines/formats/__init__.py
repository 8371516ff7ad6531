"""Between files and `Document`s: CoNLL, CoNLL-U, JSON lines, Label Studio and brat.

`documents` is the way in. A format is a reader and a writer, which it picks by what `detection` says.
"""
