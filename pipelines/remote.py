"""The entry module of remote code: every class that a checkpoint's config may name."""

from ..configuration.corefqa import CorefQAConfig
from ..configuration.span import SpanCorefConfig
from ..modeling.corefqa.model import CorefQAModel
from ..modeling.span.model import SpanCorefModel
from .coreference import CoreferencePipeline

__all__ = ["CorefQAConfig", "CorefQAModel", "CoreferencePipeline", "SpanCorefConfig", "SpanCorefModel"]
