"""Coreference resolution for Hugging Face users.

Importing it registers the configs, models and pipelines with transformers, whether that is imported before or after.
It imports neither torch nor transformers itself: each export is loaded when it is first used.
"""

from importlib import import_module as _import_module
from pathlib import Path as _Path
from typing import TYPE_CHECKING

# Python started in a checkout imports this folder, whose sub-packages lie beside it.
_checkout = _Path(__file__).parent.parent
if (_checkout / "setup.py").is_file() and (_checkout / "configuration" / "errors.py").is_file():
    __path__.append(str(_checkout))

from .lazy.exports import modules_by_name as _modules_by_name
from .lazy.registration_hook import RegistrationHook as _RegistrationHook
from .pipelines.runtimes import telemetry as _telemetry  # noqa: F401 (before the user can import ONNX Runtime)

__all__ = [
    "AnaphorError",
    "CorefQAConfig",
    "CorefQAModel",
    "CoreferencePipeline",
    "Document",
    "EricaConfig",
    "EricaForDocumentRelationExtraction",
    "EricaForEntityTyping",
    "EricaForMultipleChoice",
    "EricaForPreTraining",
    "EricaForQuestionAnswering",
    "EricaForRelationClassification",
    "EricaModel",
    "EventCorefConfig",
    "EventCorefModel",
    "EventCoreferencePipeline",
    "ExportedPipeline",
    "RelationExtractionPipeline",
    "SpanCorefConfig",
    "SpanCorefModel",
    "checkpoint",
    "entity_inputs",
    "graphml",
    "load_corpus",
    "original_span",
    "resolved_span",
    "result_features",
    "show",
]
__version__ = "0.2.0"

if TYPE_CHECKING:
    from .checkpoints import checkpoint
    from .configuration.corefqa import CorefQAConfig
    from .configuration.erica import EricaConfig
    from .configuration.errors import AnaphorError
    from .configuration.events import EventCorefConfig
    from .configuration.span import SpanCorefConfig
    from .exported.pipeline import ExportedPipeline
    from .features import result_features
    from .modeling.corefqa.model import CorefQAModel
    from .modeling.erica.entity_types import EricaForEntityTyping
    from .modeling.erica.model import EricaModel
    from .modeling.erica.pretraining import EricaForPreTraining
    from .modeling.erica.questions import EricaForMultipleChoice, EricaForQuestionAnswering
    from .modeling.erica.relations import EricaForDocumentRelationExtraction, EricaForRelationClassification
    from .modeling.events.model import EventCorefModel
    from .modeling.span.model import SpanCorefModel
    from .pipelines.coreference import CoreferencePipeline
    from .pipelines.entities.rewriting.offsets import original_span, resolved_span
    from .pipelines.erica_inputs import entity_inputs
    from .pipelines.events import EventCoreferencePipeline
    from .pipelines.relations import RelationExtractionPipeline
    from .pipelines.text.document import Document
    from .training.corpora import load_corpus
    from .views.graphml import graphml
    from .views.page import show
else:
    _MODULES = _modules_by_name(__file__)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(_import_module(_MODULES[name], __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__} - {"TYPE_CHECKING"})


_RegistrationHook().install()
