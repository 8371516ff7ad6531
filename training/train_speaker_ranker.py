"""Trains the weights that attribute quotations, on LitBank's training novels as they were printed.

    python -m anaphor.training.train_speaker_ranker --data-dir corpora --output pipelines/languages/en_speakers.py

It reads the corpus's own mentions and no model's, so that the weights serve every span model.
"""

import sys
from argparse import ArgumentParser
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ..modeling.batch import WordBounds
from ..pipelines.entities.clusters import ScoredMention
from ..pipelines.entities.memory.dialogue import REMARKS_KEPT, listener_of
from ..pipelines.entities.memory.entity import Entity
from ..pipelines.entities.memory.speaker_cues import SIGNS_OF_NO_SPEECH, CueFinder, Placed, Remark
from ..pipelines.entities.memory.speech_tags import quotations_in
from .corpora.litbank_speech import SpokenNovel, read_spoken_novels

_WEIGHT_DECAY = 0.3
_MODULE = '''"""The weight of each cue to a quotation's speaker. Written by `anaphor.training.train_speaker_ranker`.

Trained on LitBank (CC BY 4.0; Sims and Bamman 2020).
"""

SPEAKER_WEIGHTS = {{
{lines}}}
'''


class Example(NamedTuple):
    candidates: list[set[str]]  # the cues of each
    answer: int | None  # None if the speaker is no candidate, or is not known


def examples_in(novel: SpokenNovel) -> Iterator[Example]:
    """One for each quotation. Those before it have their right speakers."""
    document = novel.document
    quotations = quotations_in(document)
    quoted = {word for quotation in quotations for word in range(quotation.first, quotation.end)}
    entities = [Entity() for _ in novel.clusters]
    placed = []
    for entity, cluster in zip(entities, novel.clusters, strict=True):
        for first, end in cluster:
            words = WordBounds.of_range((first, end))
            traits = document.language.traits_of(document.wording, first, end)
            is_participant = traits.pronoun is not None and traits.pronoun.person < 3 and not traits.pronoun.is_plural
            if not (is_participant and first in quoted):  # those follow from the speaker
                entity.mentions.append(ScoredMention(words, 1.0))
                entity.learn(traits)
                entity.is_narrator |= is_participant
                placed.append(Placed(words, traits, entity))
    finder = CueFinder(document, quotations, placed)
    remarks: deque[Remark] = deque(maxlen=REMARKS_KEPT)
    for number, quotation in enumerate(quotations):
        middle = (quotation.first + quotation.end) // 2
        cluster_index = novel.speakers.get(middle)
        speaker = None if cluster_index is None else entities[cluster_index]
        cues = finder.cues(number, remarks)
        # The corpus leaves thoughts and letters without a speaker, though they have one.
        is_no_speech = middle not in novel.speakers and not cues[None].isdisjoint(SIGNS_OF_NO_SPEECH)
        is_candidate = is_no_speech if speaker is None else speaker in cues
        yield Example(list(cues.values()), list(cues).index(speaker) if is_candidate else None)
        remarks.append(Remark(quotation, speaker, listener_of(finder, number, speaker, remarks)))


def fit(examples: list[Example]) -> dict[str, float]:
    """A softmax over each quotation's candidates."""
    examples = [example for example in examples if example.answer is not None]
    candidates = [cues for example in examples for cues in example.candidates]
    names = sorted(set().union(*candidates))
    inputs = np.array([[name in cues for name in names] for cues in candidates], dtype=float)  # [candidates, cues]
    sizes = np.array([len(example.candidates) for example in examples])
    firsts = np.cumsum(sizes) - sizes
    answers = firsts + np.array([example.answer for example in examples])

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = inputs @ weights
        log_probabilities = scores - np.repeat(np.logaddexp.reduceat(scores, firsts), sizes)
        loss = _WEIGHT_DECAY * weights @ weights / 2 - log_probabilities[answers].sum()
        return loss, _WEIGHT_DECAY * weights + np.exp(log_probabilities) @ inputs - inputs[answers].sum(axis=0)

    best = minimize(loss_and_gradient, np.zeros(len(names)), jac=True, method="L-BFGS-B")
    return dict(zip(names, best.x.round(2).tolist(), strict=True))


def accuracy(examples: list[Example], weights: dict[str, float]) -> float:
    right = 0
    for example in examples:
        scores = [sum(weights.get(cue, 0.0) for cue in cues) for cues in example.candidates]
        right += int(np.argmax(scores)) == example.answer
    return right / len(examples)


def main() -> int:
    parser = ArgumentParser(description="Trains the weights that attribute quotations to their speakers.")
    parser.add_argument("--data-dir", help="holds litbank/")
    parser.add_argument("--output", required=True, type=Path, help="gets a Python module")
    arguments = parser.parse_args()
    examples = {
        split: [example for novel in read_spoken_novels(split, arguments.data_dir) for example in examples_in(novel)]
        for split in ("train", "dev")
    }
    weights = fit(examples["train"])
    lines = "".join(f'    "{name}": {weight},\n' for name, weight in weights.items())
    arguments.output.write_text(_MODULE.format(lines=lines), encoding="utf-8")
    for split, own in examples.items():
        print(
            f"{split}: {accuracy(own, weights):.1%} of {len(own):,} quotations, with gold mentions and earlier speakers"
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
