"""`pipeline("relation-extraction")`"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..configuration.errors import AnaphorError, unknown_name
from ..modeling.erica.relations import EricaForDocumentRelationExtraction
from .base import DocumentPipeline, check_probability, pop_language
from .features.passages import EntityFeaturizer, Passage
from .languages.check import TextLanguage
from .text.document import Document
from .text.requests import at_position, parse_entities

MAX_ENTITIES = 500  # every ordered pair is scored
Triple = tuple[int, int, int, float]  # head, tail, the relation's row, and its probability


@dataclass(frozen=True)
class RelationRequest:
    document: Document  # its clusters are the entities
    passage: tuple[Passage, np.ndarray] | None = None  # None without a pair to score
    distances: np.ndarray | None = None  # [heads, tails]


class RelationExtractionPipeline(DocumentPipeline):
    """Finds the relations that a text states between given entities.

    A document is `{"text": str, "entities": [[[start, end], ...], ...]}`, in characters, or a coreference result.
    The option `threshold` is the probability that a relation needs; the default was tuned with the model.
    `language` names the text's language, in the place of a guess.
    """

    task_name = "relation-extraction"

    def __init__(self, model: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(model, *args, **kwargs)
        wanted = EricaForDocumentRelationExtraction.__name__
        if other := {type(model).__name__, *(model.config.architectures or [])} - {wanted}:
            raise AnaphorError(f"relation-extraction needs a trained {wanted}, not an {min(other)}")
        self.featurizer = EntityFeaturizer(self.tokenizer, model.config)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        for_results = pop_language(options)
        for name, value in options.items():
            if name != "threshold":
                raise unknown_name("option", name, ["batch_size", "language", "threshold"])
            check_probability(name, value)
        return {}, options, for_results

    def preprocess(self, given: Any, position: int = 0) -> RelationRequest:  # type: ignore[override]
        with at_position(position):
            return relation_request(parse_entities(given), self.featurizer)

    def _forward(  # type: ignore[override]
        self, requests: list[RelationRequest], threshold: float | None = None
    ) -> list[list[Triple]]:
        threshold = self.model.config.relation_threshold if threshold is None else threshold
        return [self._triples(request, threshold) if request.passage else [] for request in requests]

    def postprocess(  # type: ignore[override]
        self, request: RelationRequest, triples: list[Triple] | None, language: TextLanguage
    ) -> dict[str, Any]:
        config, relations = self.model.config, []
        for head, tail, row, score in sorted(triples or [], key=lambda triple: (*triple[:2], -triple[3])):
            relation = config.id2label[row]
            label = config.relation_names.get(relation, relation)
            relations.append(
                {"head": head, "tail": tail, "relation": relation, "label": label, "score": round(score, 4)}
            )
        return {"text": request.document.text, "language": language.code, "relations": relations}

    def _triples(self, request: RelationRequest, threshold: float) -> list[Triple]:
        """One document at a time, as the scores of all its pairs may fill the memory that a batch should take."""
        inputs = {name: value.to(self.device) for name, value in collate_requests([request], self.featurizer).items()}
        probabilities = self.model(**inputs).logits.sigmoid()  # [pairs, relations]
        pairs, relations = (probabilities >= threshold).nonzero(as_tuple=True)
        columns = [*inputs["pairs"][pairs].T, relations, probabilities[pairs, relations]]
        return list(zip(*(column.tolist() for column in columns), strict=True))


def relation_request(document: Document, featurizer: EntityFeaturizer) -> RelationRequest:
    if len(document.clusters) > MAX_ENTITIES:
        raise AnaphorError(f"it has {len(document.clusters):,} entities, and the limit is {MAX_ENTITIES}; split it")
    if len(document.clusters) < 2:
        return RelationRequest(document)
    # Relation corpora mark no pronouns, and a dozen of them would drown an entity's one name.
    entities = [
        [span for span in spans if not document.language.is_pronoun(document.text[slice(*span)])] or spans
        for spans in document.clusters
    ]
    passage, mentions = featurizer.with_entities(document.text, entities)
    return RelationRequest(document, (passage, mentions), passage.distances(entities))


def collate_requests(requests: list[Any], featurizer: EntityFeaturizer) -> dict[str, Tensor]:
    """For requests that have a passage. Pairs come by document, then head, then tail."""
    pairs, distances, first = [], [], 0
    for request in requests:
        others = ~np.eye(len(request.distances), dtype=bool)
        pairs.append(np.argwhere(others) + first)
        distances.append(request.distances[others])
        first += len(others)
    columns = {"pairs": pairs, "distances": distances}
    tensors = {name: torch.from_numpy(np.concatenate(parts)) for name, parts in columns.items()}
    return featurizer.collate([request.passage for request in requests]) | tensors
