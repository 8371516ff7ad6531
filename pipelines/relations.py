"""`pipeline("relation-extraction")`"""

from typing import Any

from ..configuration.errors import AnaphorError, unknown_name
from ..modeling.erica.relations import EricaForDocumentRelationExtraction
from .base import DocumentPipeline, check_probability, pop_language
from .features.passages import EntityFeaturizer
from .features.relations import RelationRequest, collate_requests, relation_request
from .languages.check import TextLanguage
from .runtimes.tensors import as_tensors
from .text.requests import at_position, parse_entities

Triple = tuple[int, int, int, float]  # head, tail, the relation's row, and its probability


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
        inputs = as_tensors(collate_requests([request], self.featurizer), self.device)
        probabilities = self.model(**inputs).logits.sigmoid()  # [pairs, relations]
        pairs, relations = (probabilities >= threshold).nonzero(as_tuple=True)
        columns = [*inputs["pairs"][pairs].T, relations, probabilities[pairs, relations]]
        return list(zip(*(column.tolist() for column in columns), strict=True))
