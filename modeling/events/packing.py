"""A `TopicTable` as small arrays, so that a collection's mentions can wait to meet those of other batches."""

import torch
from torch import Tensor
from torch.nn import functional

from ..layers.mentions import Mentions
from .table import DOCUMENT_VIEW, SKETCHED_VIEWS, VIEWS, TopicTable
from .tabulation import folded

Columns = dict[str, Tensor]  # [mentions, ...] each
_SKETCH_SIZE = 96  # for each view


def packed(table: TopicTable, mentions: Mentions) -> Columns:
    """It leaves out what depends on a mention's company in the batch."""
    views = {f"view_{number}": view for number, view in enumerate(table.views) if number != DOCUMENT_VIEW}
    sketches = [functional.normalize(folded(table.views[number], _SKETCH_SIZE), dim=1) for number in SKETCHED_VIEWS]
    return {
        "spans": mentions.spans,
        "probabilities": mentions.probabilities,
        "sketches": torch.cat(sketches, dim=1),
        "vectors": table.vectors,
        "contexts": _direction(table.contexts),
        "documents": table.keys[:, 0],
        "sentences": table.keys[:, 1],
        "strings": table.keys[:, 2],
        "heads": table.keys[:, 3],
        "openings": table.keys[:, 4],
        "traits": table.traits[:, :-1],
        "partners": table.partners,
        "surroundings": table.surroundings,
        **{name: _direction(view) for name, view in views.items()},
        **{f"attribute_{number}": logits for number, logits in enumerate(table.attributes)},
    }


def unpacked(columns: Columns) -> TopicTable:
    """`columns` must have gained `document_bags`, and `are_repeated`: whether another mention has the same head."""
    names = ["document_bags" if number == DOCUMENT_VIEW else f"view_{number}" for number in range(VIEWS)]
    keys = [columns[name] for name in ("documents", "sentences", "strings", "heads", "openings")]
    return TopicTable(
        vectors=columns["vectors"],
        contexts=columns["contexts"].float(),  # those who read it normalise it
        views=[functional.normalize(columns[name].float(), dim=1) for name in names],
        keys=torch.stack(keys, dim=1),
        traits=torch.cat([columns["traits"], columns["are_repeated"][:, None].float()], dim=1),
        partners=columns["partners"],
        surroundings=columns["surroundings"],
        attributes=[logits for name, logits in columns.items() if name.startswith("attribute_")],
    )


def _direction(vectors: Tensor) -> Tensor:
    """In a byte for each number, without their lengths."""
    largest = vectors.float().abs().amax(1, keepdim=True).clamp(min=1e-12)
    return (vectors.float() * (127 / largest)).round().to(torch.int8)
