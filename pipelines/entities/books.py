"""Resolves a text of any length part by part, with a memory of a fixed size."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from tqdm.auto import tqdm

from ...modeling.batch import DocumentBatch, WordBounds
from ..features.words import EncodedWords, Featurizer
from ..runtimes.interface import Runtime
from ..runtimes.steps.links import LinkScores
from ..runtimes.steps.span import FindMentions, MentionColumns, ScoreLinks
from ..text.spans import WordRange
from .clusters import Cluster, ScoredMention, bounds_array, bounds_in
from .decoders.table import LinkDecoder
from .evidence import Evidence
from .name_memory import NO_NAME, NameMemory, name_hashes

# Of a part, so that one field of the config sizes all.
_WORDS_PER_REMEMBERED_MENTION = 4
_WORDS_PER_REMEMBERED_NAME = 2


class BookReader:
    """Reads one book. The linker sees the latest mentions before a part's own; older entities come back by name."""

    def __init__(
        self,
        runtime: Runtime,
        decoder: LinkDecoder,
        scheme: str,
        link_bias: float,
        words_per_part: int,
        with_evidence: bool = False,
    ) -> None:
        self.runtime = runtime
        self.decoder = decoder
        self.scheme = scheme
        self.link_bias = link_bias
        self.words_per_part = words_per_part
        self.with_evidence = with_evidence

        self.words_read = 0
        self.sentences_read = 0
        self.clusters: list[Cluster] = []  # by entity, singletons included
        self.evidence: list[Evidence] = []  # of each part

        self.names = NameMemory(words_per_part // _WORDS_PER_REMEMBERED_NAME)
        # Of the latest mentions.
        self.recent_columns: MentionColumns = {}
        self.recent_spans = bounds_array([])
        self.recent_entities: list[int] = []

    def read(
        self, words: EncodedWords, featurizer: Featurizer, mentions: Sequence[WordBounds] | None
    ) -> tuple[list[Cluster], Evidence | None]:
        """All clusters, singletons included. `mentions`, in text order, replace the detector's."""
        with tqdm(total=len(words), unit="word", leave=False, disable=None) as bar:  # None: only on a terminal
            for start, end in _book_parts(words, self.words_per_part, mentions or []):
                given = None
                if mentions is not None:
                    own = mentions[_count_before(start, mentions) : _count_before(end, mentions)]
                    given = bounds_array(own) - start
                self._read_part(featurizer.collate([words[start:end]]), given)
                bar.update(end - start)
        return self.clusters, Evidence.joined(self.evidence) if self.evidence else None

    def _read_part(self, part: DocumentBatch[np.ndarray], given: np.ndarray | None) -> None:
        found = self.runtime.run(
            FindMentions(part, self.scheme, given, self.with_evidence, self.words_read, self.sentences_read)
        )
        # From here on, mentions are counted from the first of the recent ones.
        recent = len(self.recent_entities)
        columns = _followed_by(self.recent_columns, found.columns)
        spans = np.concatenate([self.recent_spans, found.spans + self.words_read])
        links = self.runtime.run(ScoreLinks(columns, settled=recent)).biased(self.link_bias)
        decoded = self.decoder(links, _as_decoded_clusters(self.recent_entities))
        if self.with_evidence:
            self.evidence.append(Evidence.of(links, spans, found.word_tags, settled=recent))

        names = name_hashes(found.spans, part)
        groups = self._split_off_returning_entities(decoded.clusters, names, links)
        entities = self._assign_entities(groups, names)
        new_mentions = zip(entities, bounds_in(spans[recent:]), found.probabilities.tolist(), strict=True)
        for mention, (entity, words, probability) in enumerate(new_mentions, recent):
            self.clusters[entity].append(ScoredMention(words, decoded.score(mention, probability)))

        latest = slice(-self.words_per_part // _WORDS_PER_REMEMBERED_MENTION, None)
        self.recent_columns = {name: column[latest] for name, column in columns.items()}
        self.recent_spans = spans[latest]
        self.recent_entities = (self.recent_entities + entities)[latest]
        self.names.trim()
        self.words_read += len(part.sentences)
        self.sentences_read += int(part.sentences[-1])

    def _split_off_returning_entities(self, groups: list[int], names: list[int], links: LinkScores) -> list[int]:
        """The new mentions' groups. One who returns may be linked to a stranger, as the linker has forgotten them.

        So a name that an absent entity owns starts a group, and the mentions that lean on it most go along.
        """
        recent = len(self.recent_entities)
        present = set(self.recent_entities)
        best = _best_candidates(links)
        new_groups = list(groups)
        group_of_returning: dict[int, int] = {}
        for mention, name in enumerate(names, recent):
            entity = self.names.recall([name])
            if entity is not None and entity not in present:
                new_groups[mention] = group_of_returning.setdefault(entity, len(groups) + mention)
            elif entity is None and best[mention] < mention and groups[best[mention]] == groups[mention]:
                new_groups[mention] = new_groups[best[mention]]
        return new_groups[recent:]

    def _assign_entities(self, groups: list[int], names: list[int]) -> list[int]:
        """The entity of each new mention. A name outweighs a link, which also heals an entity that was split."""
        names_by_group = defaultdict(list)
        for group, name in zip(groups, names, strict=True):
            names_by_group[group].append(name)
        entities = {}
        for group, of_each_mention in names_by_group.items():
            own_names = [name for name in of_each_mention if name != NO_NAME]
            entity = self.names.recall(own_names)
            if entity is None and group < len(self.recent_entities):
                entity = self.recent_entities[group]
            if entity is None:
                entity = len(self.clusters)
                self.clusters.append([])
            if len(of_each_mention) + len(self.clusters[entity]) > 1:
                self.names.add(entity, own_names)
            entities[group] = entity
        return [entities[group] for group in groups]


def _book_parts(words: EncodedWords, size: int, mentions: Sequence[WordBounds]) -> list[WordRange]:
    """No cut falls within a given mention."""
    reach = list(accumulate((mention.last for mention in mentions), max, initial=-1))  # of the first so many
    cuts = [end for _, end in words.cut(size, count_words=True) if reach[_count_before(end, mentions)] < end]
    return list(pairwise([0, *cuts]))


def _count_before(word: int, mentions: Sequence[WordBounds]) -> int:
    """How many start before a word."""
    return bisect_left(mentions, word, key=lambda mention: mention.first)


def _followed_by(earlier: MentionColumns, later: MentionColumns) -> MentionColumns:
    return {name: np.concatenate([earlier[name], column]) for name, column in later.items()} if earlier else later


def _as_decoded_clusters(entities: list[int]) -> list[int]:
    """Names each mention's entity as decoders name a cluster: by the index of its first mention."""
    firsts: dict[int, int] = {}
    return [firsts.setdefault(entity, mention) for mention, entity in enumerate(entities)]


def _best_candidates(links: LinkScores) -> list[int]:
    """Where there is no candidate at all, each mention is its own."""
    mentions = np.arange(len(links.scores))
    if not links.scores.size:
        return mentions.tolist()
    return links.candidates[mentions, links.scores.argmax(axis=1)].tolist()
