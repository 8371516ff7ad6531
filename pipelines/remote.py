"""The entry module of remote code: every class that a checkpoint's config may name."""

from ..configuration.span import SpanCorefConfig
from ..modeling.span.model import SpanCorefModel
from .coreference import CoreferencePipeline

__all__ = ["CoreferencePipeline", "SpanCorefConfig", "SpanCorefModel"]
