"""Cheap facts about mentions and their pairs. With little training data they carry much of the result."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from ..batch import DocumentBatch
from .blocks import DISTANCE_BUCKETS, bucket, indices_of
from .mentions import Mentions

_COMPARED_WORDS = 8
VOICE_FLAGS = 6
PAIR_FEATURES = 3 * DISTANCE_BUCKETS + 12 + VOICE_FLAGS


@dataclass(frozen=True)
class MentionFacts:
    """Each is [mentions], but for `content`."""

    starts: Tensor
    ends: Tensor
    heads: Tensor  # the word that names the thing
    head_forms: Tensor
    strings: Tensor  # equal for mentions of the same words
    content: Tensor  # [mentions, _COMPARED_WORDS] content forms of the first words, 0 for others
    pronouns: Tensor  # the word class of a one-word mention, else 0
    documents: Tensor
    sentences: Tensor
    speakers: Tensor
    quotes: Tensor

    def shifted(self, words: int | Tensor, sentences: int | Tensor) -> "MentionFacts":
        """As they would be after so much more text."""
        places = {name: getattr(self, name) + words for name in ("starts", "ends", "heads")}
        return replace(self, sentences=self.sentences + sentences, **places)


def head_words(mentions: Mentions, batch: DocumentBatch) -> Tensor:
    """[mentions] the last content word before any phrase break; else the first word."""
    starts = mentions.starts
    positions = indices_of(batch.forms)
    breaks = torch.cat([positions[batch.phrase_breaks], positions[-1:] + 1])  # the end of the batch is one too
    next_breaks = breaks[batch.phrase_breaks.cumsum(0)[starts]]  # [mentions]
    core_ends = torch.minimum(mentions.ends, next_breaks - 1)
    is_content = batch.content_forms > 0
    content_so_far = is_content.cumsum(0)  # [words]
    content_positions = torch.cat([positions[:1], positions[is_content]])  # the 0 in front is for "none so far"
    return torch.maximum(starts, content_positions[content_so_far[core_ends]])


def describe(mentions: Mentions, batch: DocumentBatch) -> MentionFacts:
    starts = mentions.starts
    ends = mentions.ends
    heads = head_words(mentions, batch)
    form_sums = functional.pad(batch.forms.cumsum(0), (1, 0))
    compared = starts[:, None] + torch.arange(_COMPARED_WORDS, device=starts.device)  # [mentions, compared]
    is_inside = compared <= ends[:, None]
    return MentionFacts(
        starts=starts,
        ends=ends,
        heads=heads,
        head_forms=batch.forms[heads],
        strings=form_sums[ends + 1] - form_sums[starts],
        content=batch.content_forms[torch.minimum(compared, ends[:, None])] * is_inside,
        pronouns=batch.classes[starts] * (starts == ends),
        documents=batch.documents[starts],
        sentences=batch.sentences[starts],
        speakers=batch.speakers[starts],
        quotes=batch.quotes[starts],
    )


def voice_flags(speakers: tuple[Tensor, Tensor], quotes: tuple[Tensor, Tensor]) -> list[Tensor]:
    """Whether two places are in one voice."""
    speaker, other_speaker = speakers
    quote, other_quote = quotes
    speakers_known = (speaker > 0) & (other_speaker > 0)
    both_quoted = (quote > 0) & (other_quote > 0)
    return [
        speakers_known & (speaker == other_speaker),
        speakers_known & (speaker != other_speaker),
        (quote > 0) != (other_quote > 0),
        both_quoted & (quote == other_quote),
        both_quoted & (quote != other_quote),
        both_quoted & ((quote - other_quote) % 2 == 1),  # turns alternate
    ]


def pair_features(facts: MentionFacts, later: Tensor, earlier: Tensor) -> Tensor:
    """[pairs, PAIR_FEATURES] booleans, for two [pairs] tensors of mention indices."""
    content = facts.content[later]  # [pairs, compared]
    earlier_content = facts.content[earlier]
    matches = (content[:, :, None] == earlier_content[:, None, :]) & (content[:, :, None] > 0)
    shares_words = matches.flatten(1).any(1)
    overlaps = facts.starts[later] <= facts.ends[earlier]

    def same(values: Tensor) -> Tensor:
        return values[later] == values[earlier]

    flags = [
        same(facts.strings),
        same(facts.head_forms),
        shares_words,
        shares_words & (matches.any(2) | (content == 0)).all(1),  # the later one adds no word
        shares_words & (matches.any(1) | (earlier_content == 0)).all(1),
        (facts.head_forms[later, None] == earlier_content).any(1),
        (facts.head_forms[earlier, None] == content).any(1),
        same(facts.pronouns) & (facts.pronouns[later] > 0),
        overlaps,
        overlaps & same(facts.heads),
        same(facts.starts),
        same(facts.ends),
        *voice_flags((facts.speakers[later], facts.speakers[earlier]), (facts.quotes[later], facts.quotes[earlier])),
    ]
    distances = [
        later - earlier,
        (facts.starts[later] - facts.ends[earlier]).clamp(min=0),
        facts.sentences[later] - facts.sentences[earlier],
    ]
    buckets = torch.arange(DISTANCE_BUCKETS, device=later.device)
    one_hot = [bucket(distance)[:, None] == buckets for distance in distances]
    return torch.cat([*one_hot, torch.stack(flags, dim=1)], dim=1)
