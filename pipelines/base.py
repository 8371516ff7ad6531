"""What every pipeline of transformers adds to its flow: a model, a tokenizer, saving and pushing."""

import os
from hashlib import sha256
from typing import Any

import torch
from transformers import Pipeline, PreTrainedTokenizerBase

from ..configuration.base import AnaphorConfig
from ..configuration.errors import AnaphorError
from ..modeling.base import AnaphorModel
from .flows.documents import ClusterFlow, DocumentFlow
from .saving.hub import pop_push, push_saved
from .saving.tokenizer_and_card import check_tokenizer


class DocumentPipeline(DocumentFlow, Pipeline):  # type: ignore[misc]  # a flow's methods take other arguments
    """A flow over a model that torch holds."""

    model: AnaphorModel
    tokenizer: PreTrainedTokenizerBase  # type: ignore[assignment]
    _load_tokenizer: Any = True
    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    def __init__(self, model: AnaphorModel, *args: Any, **kwargs: Any) -> None:
        if not hasattr(model.config, "pipeline_classes"):
            raise AnaphorError(f"a {model.config.model_type} model is not a trained anaphor model")
        if self.task_name not in (tasks := model.config.pipeline_classes):
            raise AnaphorError(f"an {model.config.model_type} model does {', '.join(tasks)}, not {self.task_name}")
        for name in ("local_files_only", "torch_dtype"):  # `pipeline()` uses these, and still passes them on
            kwargs.pop(name, None)
        super().__init__(model, *args, **kwargs)
        check_tokenizer(self.tokenizer)
        self.model.eval()

    @property
    def model_config(self) -> AnaphorConfig:
        return self.model.config

    def model_digest(self) -> str:
        vocabulary = self.tokenizer.backend_tokenizer.to_str()
        digest = sha256(ascii([self.model.config.to_json_string(), vocabulary]).encode())
        for _, tensor in sorted(self.model.state_dict().items()):
            digest.update(tensor.cpu().reshape(-1).contiguous().view(torch.uint8).numpy())
        return digest.hexdigest()

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        """Writes a whole checkpoint: weights, config, tokenizer, code and card.

        Args:
            save_directory: The folder, which is made if need be.
            kwargs: As for a model's `save_pretrained`, such as `push_to_hub` and `repo_id`.

        Example:
            >>> coref.save_pretrained("my-model")
        """
        # The stock method would push twice, the model first and without this tokenizer.
        push = pop_push(self, save_directory, kwargs)
        self.model.save_pretrained(save_directory, **kwargs)
        self.tokenizer.save_pretrained(save_directory)
        push()

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Uploads weights, config, tokenizer, code and card.

        Args:
            repo_id: The repo, which is made if need be.
            options: `private`, `revision`, `token` and the like.

        Example:
            >>> coref.push_to_hub("me/my-model", private=True)
        """
        return push_saved(self, repo_id, **options)


class ClusterPipeline(ClusterFlow, DocumentPipeline):  # type: ignore[misc]
    """Gives the clusters of each document."""
