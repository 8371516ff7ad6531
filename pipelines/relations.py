"""`pipeline("relation-extraction")`"""

from dataclasses import dataclass
from typing import Any, ClassVar, cast

from transformers import Pipeline

from ..configuration.errors import AnaphorError, unknown_name
from ..modeling.erica.relations import EricaForDocumentRelationExtraction
from .base import DocumentPipeline
from .companion_models import CompanionModels
from .entities.graph.nodes import Node, find_nodes
from .entities.graph.spelling import spelled_mentions
from .entities.graph.triples import Support, Triple, TripleFinder
from .features.passages import EntityFeaturizer
from .features.relations import EntityMention, ExcerptCutter, given_mentions
from .flows.documents import check_probability, pop_language, pop_max_characters
from .languages.check import TextLanguage
from .languages.table import language_named
from .runtimes.torch_runtime import TorchRuntime
from .text.document import Document
from .text.prose import Prose
from .text.requests import MAX_CHARACTERS, at_position, has_entities, id_of, parse_entities, parse_request
from .text.spans import Span


@dataclass(frozen=True)
class RelationRequest:
    document: Document
    prose: Prose
    mentions: list[EntityMention] | None  # None: the entities are to be found
    id: object = None  # the caller's, for the result


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]  # none if the entities were given
    triples: dict[Triple, Support]


class CoreferenceModels(CompanionModels[Pipeline]):
    option = "coreference_model"
    task = "coreference"
    kind = "a model of entity coreference"
    model_types = ("anaphor-span", "anaphor-corefqa")


class RelationExtractionPipeline(DocumentPipeline):
    """Finds the relations that a text states between its entities.

    A document is a text, as the coreference pipeline takes one; the result's `clusters` are then its names, dates and
    numbers. To give the entities, pass `{"text": str, "entities": [[[start, end], ...], ...]}`, in characters, or a
    coreference result. Options go to `pipeline()`, or to a single call.

    Args:
        threshold: The score that a relation needs; the default was tuned with the model.
        coreference_model: Groups and types the entities of a plain text: a name, or a pipeline.
        language: The text's language, in the place of a guess.
        batch_size: Documents at a time.
        max_characters: The length past which a plain text is refused.

    Example:
        >>> import anaphor
        >>> from transformers import pipeline
        >>> extract = pipeline("relation-extraction")
        >>> result = extract("Marta Silva was born in Porto.")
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
        self._coreference_models = CoreferenceModels()

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        for name in options:
            if name not in (known := ["coreference_model", "language", "max_characters", "threshold"]):
                raise unknown_name("option", name, ["batch_size", *known])
        check_probability("threshold", options.get("threshold"))
        for_reading = pop_max_characters(options)
        language = pop_language(options)
        return for_reading | language, options, language

    def preprocess(  # type: ignore[override]
        self, given: Any, position: int = 0, max_characters: int = MAX_CHARACTERS, language: str | None = None
    ) -> RelationRequest:
        if not has_entities(given):
            request = parse_request(given, position, max_characters, language_named(language) if language else None)
            return RelationRequest(request.document, Prose.of(request.document), None, request.id)
        with at_position(position):
            document = parse_entities(given)
            mentions = given_mentions(document, self.featurizer)
            return RelationRequest(document, Prose(document, document), mentions, id_of(given))

    def _forward(  # type: ignore[override]
        self,
        requests: list[RelationRequest],
        threshold: float | None = None,
        coreference_model: str | Pipeline | None = None,
    ) -> list[Graph]:
        threshold = self.model.config.relation_threshold if threshold is None else threshold
        finder = TripleFinder(TorchRuntime(self.model), self.featurizer)
        graphs = []
        for request in requests:
            if request.mentions is not None:
                cutter = ExcerptCutter(request.document, request.mentions, self.featurizer)
                graphs.append(Graph([], finder.in_stories(cutter, threshold)))
                continue
            nodes = self._nodes(request, coreference_model)
            mentions = list(spelled_mentions(request.prose, nodes))
            cutter = ExcerptCutter(request.prose.in_place, mentions, self.featurizer)
            cutter.drop_far_references()
            graphs.append(Graph(nodes, finder.read_closely(cutter, threshold)))
        return graphs

    def postprocess(  # type: ignore[override]
        self, request: RelationRequest, graph: Graph | None, language: TextLanguage
    ) -> dict[str, Any]:
        graph = graph or Graph([], {})
        triples = graph.triples
        text = request.document.text
        result: dict[str, Any] = {"text": text, "language": language.code}
        if request.mentions is None:
            result["clusters"] = [_as_cluster(text, number, node) for number, node in enumerate(graph.nodes)]
        in_order = sorted(triples, key=lambda triple: (triple.head, triple.tail, -triples[triple].score))
        return result | {"relations": [self._as_relation(text, triple, triples[triple]) for triple in in_order]}

    def _prose_of(self, request: RelationRequest) -> str:
        return request.prose.clean.text

    def _nodes(self, request: RelationRequest, coreference_model: str | Pipeline | None) -> list[Node]:
        coref = self._coreference_models.get(coreference_model, like=self.model)
        if coref is None:
            raise AnaphorError('plain text needs the option coreference_model, or `import anaphor`; or give "entities"')
        text = request.document.text
        options = {
            "scheme": "gum" if "gum" in coref.model.config.schemes else None,  # it has the most kinds of mention
            "singletons": True,
            "language": request.document.language.code,
            "max_characters": len(text) + 1,
        }
        return find_nodes(request.prose, lambda spans: coref({"text": text, "mentions": spans}, **options)["clusters"])

    def _as_relation(self, text: str, triple: Triple, support: Support) -> dict[str, Any]:
        relation = cast(dict[int, str], self.model.config.id2label)[triple.row]
        return {
            "head": triple.head,
            "tail": triple.tail,
            "relation": relation,
            "label": self.model.config.relation_names.get(relation, relation),
            "score": round(support.score, 4),
            "evidence": [_as_phrase(text, sentence) for sentence in support.evidence],
        }


def _as_cluster(text: str, number: int, node: Node) -> dict[str, Any]:
    return {
        "id": number,
        "representative": node.naming.representative,
        "names": node.naming.names,
        "type": node.type,
        "mentions": [_as_phrase(text, span) for span in node.mentions],
    }


def _as_phrase(text: str, span: Span) -> dict[str, Any]:
    start, end = span
    return {"start": start, "end": end, "text": text[start:end]}
