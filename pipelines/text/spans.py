"""The two ways to name a stretch of a text. Both leave their end out, as slices do.

Models count a mention by its first and its last word, which is another type: `modeling.batch.WordBounds`.
"""

from typing import TypeAlias

Span: TypeAlias = tuple[int, int]  # of characters
WordRange: TypeAlias = tuple[int, int]  # of a document's words
