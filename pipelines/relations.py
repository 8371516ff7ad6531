"""`pipeline("relation-extraction")`"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast

import numpy as np

from ..configuration.errors import AnaphorError, unknown_name
from ..modeling.erica.relations import EricaForDocumentRelationExtraction
from .base import DocumentPipeline, check_probability, pop_language
from .entities.probabilities import sigmoid
from .features.passages import EntityFeaturizer
from .features.relations import RelationRequest, collate_requests, relation_request
from .languages.check import TextLanguage
from .runtimes.steps.relations import ScoreRelations
from .runtimes.torch_runtime import TorchRuntime
from .text.requests import at_position, id_of, parse_entities


@dataclass(frozen=True)
class Triple:
    head: int
    tail: int
    row: int  # the relation's, in the config's `id2label`
    score: float


class RelationExtractionPipeline(DocumentPipeline):
    """Finds the relations that a text states between given entities.

    A document is `{"text": str, "entities": [[[start, end], ...], ...]}`, in characters, or a coreference result.
    Options go to `pipeline()`, or to a single call.

    Args:
        threshold: The probability that a relation needs; the default was tuned with the model.
        language: The text's language, in the place of a guess.
        batch_size: Documents at a time.

    Example:
        >>> import anaphor
        >>> from transformers import pipeline
        >>> relations = pipeline("relation-extraction")
        >>> result = relations({"text": "Marta was born in Porto.", "entities": [[[0, 5]], [[18, 23]]]})
    """

    model: EricaForDocumentRelationExtraction
    task_name = "relation-extraction"
    request_options: ClassVar[list[str]] = ["language", "threshold"]

    def __init__(self, model: EricaForDocumentRelationExtraction, *args: Any, **kwargs: Any) -> None:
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
            return replace(relation_request(parse_entities(given), self.featurizer), id=id_of(given))

    def _forward(  # type: ignore[override]
        self, requests: list[RelationRequest], threshold: float | None = None
    ) -> list[list[Triple]]:
        threshold = self.model.config.relation_threshold if threshold is None else threshold
        return [self._triples(request, threshold) if request.passage else [] for request in requests]

    def postprocess(  # type: ignore[override]
        self, request: RelationRequest, triples: list[Triple] | None, language: TextLanguage
    ) -> dict[str, Any]:
        in_order = sorted(triples or [], key=lambda triple: (triple.head, triple.tail, -triple.score))
        return {
            "text": request.document.text,
            "language": language.code,
            "relations": list(map(self._as_dict, in_order)),
        }

    def _as_dict(self, triple: Triple) -> dict[str, Any]:
        relation = cast(dict[int, str], self.model.config.id2label)[triple.row]
        return {
            "head": triple.head,
            "tail": triple.tail,
            "relation": relation,
            "label": self.model.config.relation_names.get(relation, relation),
            "score": round(triple.score, 4),
        }

    def _triples(self, request: RelationRequest, threshold: float) -> list[Triple]:
        """One document at a time, as the scores of all its pairs may fill the memory that a batch should take."""
        step = ScoreRelations(**collate_requests([request], self.featurizer))
        probabilities = sigmoid(TorchRuntime(self.model).run(step).logits)  # [pairs, relations]
        pairs, relations = np.nonzero(probabilities >= threshold)
        heads, tails = step.pairs[pairs].T.tolist()
        return list(map(Triple, heads, tails, relations.tolist(), probabilities[pairs, relations].tolist()))
