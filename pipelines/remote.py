"""The entry module of remote code: every class that a checkpoint's config may name."""

from ..configuration.corefqa import CorefQAConfig
from ..configuration.erica import EricaConfig
from ..configuration.events import EventCorefConfig
from ..configuration.span import SpanCorefConfig
from ..modeling.corefqa.model import CorefQAModel
from ..modeling.erica.model import EricaModel
from ..modeling.erica.pretraining import EricaForPreTraining
from ..modeling.erica.questions import EricaForMultipleChoice, EricaForQuestionAnswering
from ..modeling.erica.relations import EricaForDocumentRelationExtraction, EricaForRelationClassification
from ..modeling.events.model import EventCorefModel
from ..modeling.span.model import SpanCorefModel
from .coreference import CoreferencePipeline
from .events import EventCoreferencePipeline
from .relations import RelationExtractionPipeline

__all__ = [
    "CorefQAConfig",
    "CorefQAModel",
    "CoreferencePipeline",
    "EricaConfig",
    "EricaForDocumentRelationExtraction",
    "EricaForMultipleChoice",
    "EricaForPreTraining",
    "EricaForQuestionAnswering",
    "EricaForRelationClassification",
    "EricaModel",
    "EventCorefConfig",
    "EventCorefModel",
    "EventCoreferencePipeline",
    "RelationExtractionPipeline",
    "SpanCorefConfig",
    "SpanCorefModel",
]
