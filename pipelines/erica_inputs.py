"""`anaphor.entity_inputs`"""

from torch import Tensor
from transformers import PreTrainedTokenizerBase

from ..configuration.erica import EricaConfig
from .features.passages import Entities, EntityFeaturizer
from .runtimes.tensors import as_tensors
from .text.requests import parse_entities


def entity_inputs(
    text: str, entities: Entities, tokenizer: PreTrainedTokenizerBase, config: EricaConfig
) -> dict[str, Tensor]:
    """Makes the arguments of an `EricaModel`, for a text of any length.

    Args:
        text: The text, as it stands.
        entities: For each entity, the `[start, end]` of its mentions, in characters.
        tokenizer: The model's tokenizer.
        config: The model's config, which sizes the windows.

    Returns:
        `input_ids`, `attention_mask` and `token_type_ids`, with a row for each window, and `mentions`.

    Example:
        >>> inputs = anaphor.entity_inputs("Marta was born in Porto.", [[[0, 5]], [[18, 23]]], tokenizer, model.config)
        >>> output = model(**inputs, pairs=torch.tensor([[0, 1]]))
    """
    document = parse_entities({"text": text, "entities": entities})
    featurizer = EntityFeaturizer(tokenizer, config)
    return as_tensors(featurizer.collate([featurizer.with_entities(text, document.clusters)]))
