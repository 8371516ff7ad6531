"""Resolves a text of any length part by part, with a memory of a fixed size."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
from tqdm.auto import tqdm

from ...modeling.batch import DocumentBatch, WordBounds
from ..features.words import EncodedWords, Featurizer
from ..overlap import overlapped
from ..runtimes.interface import Runtime
from ..runtimes.steps.links import LinkScores
from ..runtimes.steps.span import FindMentions, FoundMentions, MentionColumns
from ..text.breaks import find_breaks
from ..text.narration import narrators_words
from ..text.spans import WordRange
from .clusters import Cluster, Decoded, bounds_array, bounds_in
from .decoders.table import LinkDecoder
from .evidence import Evidence
from .memory.entity import Entity
from .memory.guesses import guesses_of
from .memory.memory import EntityMemory
from .probabilities import logit

_JUST_LIKELY = 0.51
# The linker has seen no longer links than a short text's, and it takes the "he" of any earlier scene for this one's.
_FADES_FROM = 1000  # words
_FADING_POWER = 4  # of the distance, that a link's odds are divided by

# Takes the step that read the latest text, the mentions so far, and how many of those are settled.
LinkScorer = Callable[[FindMentions, MentionColumns, int], LinkScores]


class BookReader:
    """Reads one book. The linker sees the latest mentions before a part's own; older entities come back by name."""

    def __init__(
        self,
        runtime: Runtime,
        memory: EntityMemory,
        decoder: LinkDecoder | None,
        scheme: str,
        score_links: LinkScorer,
        words_per_part: int,
        entity_types: Sequence[str] = (),
        with_evidence: bool = False,
    ) -> None:
        """Without a `decoder`, the memory reads the links as they are."""
        self.runtime = runtime
        self.memory = memory
        self.decoder = decoder
        self.scheme = scheme
        self.score_links = score_links
        self.words_per_part = words_per_part
        self.entity_types = entity_types
        self.with_evidence = with_evidence

        self.is_narrator = np.array(narrators_words(memory.document))  # [words]
        self.evidence: list[Evidence] = []  # of each part
        # Of the latest mentions.
        self.recent_columns: MentionColumns = {}
        self.recent_spans = bounds_array([])

    def read(
        self, words: EncodedWords, featurizer: Featurizer, mentions: Sequence[WordBounds] | None
    ) -> tuple[list[Cluster], Evidence | None]:
        """All clusters, singletons included. `mentions`, in text order, replace the detector's."""
        breaks = find_breaks(self.memory.document)
        parts = _book_parts(words, self.words_per_part, breaks, mentions or [])
        steps = self._steps((featurizer.collate([words[start:end]]) for start, end in parts), mentions)
        readings = (overlapped if self.runtime.overlaps else map)(lambda step: (step, self.runtime.run(step)), steps)
        with tqdm(total=len(words), unit="word", leave=False, disable=None) as bar:  # None: only on a terminal
            for (start, end), (step, found) in zip(parts, readings, strict=True):
                if start in breaks:
                    self._start_another_work(start)
                self._read_part(step, found, start)
                bar.update(end - start)
        self.memory.end_work(len(words))
        return self.memory.clusters(), Evidence.joined(self.evidence) if self.evidence else None

    def _steps(
        self, parts: Iterable[DocumentBatch[np.ndarray]], mentions: Sequence[WordBounds] | None
    ) -> Iterator[FindMentions]:
        """No part's mentions depend on the entities so far."""
        start = 0
        sentences = 0
        for part in parts:
            end = start + len(part.sentences)
            given = None
            if mentions is not None:
                given = bounds_array(mentions[_count_before(start, mentions) : _count_before(end, mentions)]) - start
            yield FindMentions(part, self.scheme, given, self.with_evidence, start, sentences)
            start = end
            sentences += int(part.sentences[-1])

    def _start_another_work(self, start: int) -> None:
        self.recent_columns = {}
        self.recent_spans = bounds_array([])
        self.memory.end_work(start)

    def _read_part(self, reading: FindMentions, found: FoundMentions, start: int) -> None:
        # From here on, mentions are counted from the first of the recent ones.
        recent = len(self.recent_spans)
        columns = _followed_by(self.recent_columns, found.columns)
        spans = np.concatenate([self.recent_spans, found.spans + start])
        links = self.score_links(reading, columns, recent)
        links = _faded(links, spans[:, 0], self.is_narrator)
        if self.decoder is not None:
            links = _as_links(self.decoder(links, _as_decoded_clusters(self.memory.entities)))
        guesses = guesses_of(found, self.entity_types)
        self.memory.read(bounds_in(spans[recent:]), found.probabilities.tolist(), links, guesses)
        if self.with_evidence:
            self.evidence.append(Evidence.of(links, spans, found.word_tags, settled=recent))

        latest = slice(-self.memory.max_recent, None)
        self.recent_columns = {name: column[latest] for name, column in columns.items()}
        self.recent_spans = spans[latest]


def _book_parts(
    words: EncodedWords, size: int, breaks: Sequence[int], mentions: Sequence[WordBounds]
) -> list[WordRange]:
    """No cut falls within a given mention."""
    reach = list(accumulate((mention.last for mention in mentions), max, initial=-1))  # of the first so many
    works = pairwise([0, *breaks, len(words)])
    ends = (first + end for first, work_end in works for _, end in words[first:work_end].cut(size, count_words=True))
    cuts = [end for end in ends if reach[_count_before(end, mentions)] < end]
    return list(pairwise([0, *cuts]))


def _count_before(word: int, mentions: Sequence[WordBounds]) -> int:
    """How many start before a word."""
    return bisect_left(mentions, word, key=lambda mention: mention.first)


def _faded(links: LinkScores, first_words: np.ndarray, is_narrator: np.ndarray) -> LinkScores:
    """A narrator is the same after any absence."""
    distances = first_words[:, None] - first_words[links.candidates]  # [mentions, candidates]
    distances[is_narrator[first_words]] = 0
    return LinkScores(links.candidates, links.scores - _FADING_POWER * np.log(np.maximum(1, distances / _FADES_FROM)))


def _followed_by(earlier: MentionColumns, later: MentionColumns) -> MentionColumns:
    return {name: np.concatenate([earlier[name], column]) for name, column in later.items()} if earlier else later


def _as_decoded_clusters(entities: Sequence[Entity | None]) -> list[int]:
    """Names each mention's entity as decoders name a cluster: by the index of its first mention."""
    firsts: dict[Entity | None, int] = {}
    return [firsts.setdefault(entity, mention) for mention, entity in enumerate(entities)]


def _as_links(decoded: Decoded) -> LinkScores:
    """One link for each mention, to the first of its cluster, so that the memory follows a decoder where it can."""
    firsts = np.array(decoded.clusters, dtype=np.int64)
    scores = logit(np.maximum(decoded.confidences, _JUST_LIKELY))
    return LinkScores(firsts[:, None], np.where(firsts < np.arange(len(firsts)), scores, -np.inf)[:, None])
