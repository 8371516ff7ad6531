"""The coreference scorer: MUC, B-cubed, CEAF, BLANC, LEA, mention F1 and CoNLL F1."""

from pathlib import Path

from .files import score_files
from .scores import score_clusters
from .table import format_scores

EVALUATE_METRIC = str(Path(__file__).parent / "coreference")

__all__ = ["EVALUATE_METRIC", "format_scores", "score_clusters", "score_files"]
