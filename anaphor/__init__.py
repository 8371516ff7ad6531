"""Coreference resolution for Hugging Face users. Importing it registers the configs, models and pipelines."""

from pathlib import Path as _Path

# Python started in a checkout imports this folder, whose sub-packages lie beside it.
_checkout = _Path(__file__).parent.parent
if (_checkout / "configuration" / "remote_code.py").is_file():
    __path__.append(str(_checkout))

from .checkpoints import checkpoint
from .configuration.corefqa import CorefQAConfig
from .configuration.erica import EricaConfig
from .configuration.errors import AnaphorError
from .configuration.events import EventCorefConfig
from .configuration.span import SpanCorefConfig
from .features import result_features
from .modeling.corefqa.model import CorefQAModel
from .modeling.erica.model import EricaModel
from .modeling.erica.pretraining import EricaForPreTraining
from .modeling.erica.questions import EricaForMultipleChoice, EricaForQuestionAnswering
from .modeling.erica.relations import EricaForDocumentRelationExtraction, EricaForRelationClassification
from .modeling.events.model import EventCorefModel
from .modeling.span.model import SpanCorefModel
from .pipelines.coreference import CoreferencePipeline
from .pipelines.entities.rewriting.offsets import original_span, resolved_span
from .pipelines.events import EventCoreferencePipeline
from .pipelines.features.passages import entity_inputs
from .pipelines.relations import RelationExtractionPipeline
from .pipelines.text.document import Document
from .registration import register as _register
from .training.corpora import load_corpus
from .views.page import show

__all__ = [
    "AnaphorError",
    "CorefQAConfig",
    "CorefQAModel",
    "CoreferencePipeline",
    "Document",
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
    "checkpoint",
    "entity_inputs",
    "load_corpus",
    "original_span",
    "resolved_span",
    "result_features",
    "show",
]
__version__ = "0.2.0"

_register()
