"""The model families, and every class that their configs name. A checkpoint's code holds only its own family's."""

from ..configuration.base import AnaphorConfig
from ..configuration.corefqa import CorefQAConfig
from ..configuration.erica import EricaConfig
from ..configuration.events import EventCorefConfig
from ..configuration.span import SpanCorefConfig
from ..modeling.corefqa.model import CorefQAModel
from ..modeling.erica.entity_types import EricaForEntityTyping
from ..modeling.erica.model import EricaModel
from ..modeling.erica.pretraining import EricaForPreTraining
from ..modeling.erica.questions import EricaForMultipleChoice, EricaForQuestionAnswering
from ..modeling.erica.relations import EricaForDocumentRelationExtraction, EricaForRelationClassification
from ..modeling.events.model import EventCorefModel
from ..modeling.span.model import SpanCorefModel
from .coreference import CoreferencePipeline
from .entities.corefqa_resolver import CorefQAResolver
from .entities.span_resolver import SpanResolver
from .events import EventCoreferencePipeline
from .relations import RelationExtractionPipeline

FAMILIES: list[type[AnaphorConfig]] = [SpanCorefConfig, CorefQAConfig, EricaConfig, EventCorefConfig]
_MODELS = [
    SpanCorefModel,
    CorefQAModel,
    EricaModel,
    EricaForPreTraining,
    EricaForDocumentRelationExtraction,
    EricaForRelationClassification,
    EricaForMultipleChoice,
    EricaForQuestionAnswering,
    EricaForEntityTyping,
    EventCorefModel,
]
_PIPELINES = [CoreferencePipeline, EventCoreferencePipeline, RelationExtractionPipeline]
_RESOLVERS = [SpanResolver, CorefQAResolver]
_CLASSES: dict[str, type] = {each.__name__: each for each in [*FAMILIES, *_MODELS, *_PIPELINES, *_RESOLVERS]}


def class_named(name: str) -> type:
    return _CLASSES[name]


def family_of(config_class: type) -> type[AnaphorConfig]:
    """The class itself, or the one that a user's own subclass comes from."""
    return next(base for base in config_class.__mro__ if base in FAMILIES)
