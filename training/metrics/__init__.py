"""The coreference scorer: MUC, B-cubed, CEAF, BLANC, LEA, mention F1 and CoNLL F1."""

from .scores import score_clusters
from .table import format_scores

__all__ = ["format_scores", "score_clusters"]
