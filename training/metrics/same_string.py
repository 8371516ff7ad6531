"""The baseline that links mentions with the same words, and no others."""

from collections import defaultdict
from collections.abc import Iterable

from ...pipelines.text.spans import Span


def same_string_clusters(text: str, clusters: Iterable[Iterable[Span]]) -> list[list[Span]]:
    """The mentions of `clusters`, grouped anew by their words in any case. Pronouns are words like others."""
    by_words = defaultdict(list)
    for start, end in sorted({span for cluster in clusters for span in cluster}):
        by_words[tuple(text[start:end].casefold().split())].append((start, end))
    return list(by_words.values())
