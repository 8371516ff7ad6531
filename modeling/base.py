"""What every family's model shares: a wrapped encoder, and how it is started, loaded, saved and pushed."""

import os
import zlib
from pathlib import Path
from typing import Any, Literal, Self, overload

import torch
from huggingface_hub import CommitInfo
from torch import nn
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers import initialization as init

from ..configuration.base import AnaphorConfig
from ..configuration.errors import AnaphorError
from ..configuration.storage import Files, storage
from .damage import reading_weights, refuse_missing, refuse_resized
from .int8 import register_int8
from .layers.windows import longest_window

Source = str | os.PathLike  # a folder or a repo id
_COMPILED = "_orig_mod."  # what `torch.compile` adds to the names of a part's tensors
_CLASSES: dict[str, type["AnaphorModel"]] = {}  # by the name that a config's `architectures` gives


class AnaphorModel(PreTrainedModel):
    """A model with heads over any `AutoModel` encoder.

    A family's model narrows the annotation, as in `config: SpanCorefConfig`, which also sets its `config_class`.
    """

    config: AnaphorConfig
    config_class: type[AnaphorConfig]
    encoder: PreTrainedModel
    base_model_prefix = "anaphor"
    main_input_name = "batch"
    supports_gradient_checkpointing = True
    _supports_sdpa = True

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        _CLASSES[cls.__name__] = cls
        register_int8(cls.config_class.model_type)

    def __init__(self, config: AnaphorConfig) -> None:
        config.check()  # `from_pretrained` sets its keyword arguments after the config is made
        super().__init__(config)
        self.encoder = _without_pooler(AutoModel.from_config(config.encoder_config))
        _check_window(self.encoder, config.window_size)
        self.tokenizer_and_card: Files = {}  # as they were loaded, to be saved beside the weights
        self._checksum_when_loaded: int | None = None

    @classmethod
    def from_encoder(cls, name_or_path: Source, **settings: Any) -> Self:
        """A pretrained encoder under untrained heads.

        Args:
            name_or_path: The folder or repo of any `AutoModel` encoder.
            **settings: Fields of the config.

        Example:
            >>> model = SpanCorefModel.from_encoder("distilbert/distilroberta-base", head_size=128)
        """
        cls.config_class.check_settings(settings)
        encoder_config = AutoConfig.from_pretrained(name_or_path, trust_remote_code=False)
        if isinstance(encoder_config, AnaphorConfig):
            if not encoder_config.serves_as_encoder:
                raise AnaphorError(f"{name_or_path} is a trained anaphor model, not a bare encoder")
            encoder_config = encoder_config.encoder_config
        encoder_config.update(settings.pop("encoder_config", {}))
        encoder_config.dtype = torch.float32
        encoder_config.name_or_path = ""  # a local path must not be published
        settings.setdefault("encoder_name", None if Path(name_or_path).exists() else str(name_or_path))
        model = cls(cls.config_class(encoder_config=encoder_config, **settings))
        model.load_encoder(name_or_path)
        return model

    def load_encoder(self, name_or_path: Source, revision: str | None = None) -> None:
        """Replaces the encoder's weights, and the tokenizer that will be saved, by those of a pretrained one."""
        with reading_weights(name_or_path):
            encoder, loading = AutoModel.from_pretrained(
                name_or_path, revision=revision, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
            )
        encoder = encoder.encoder if isinstance(encoder, AnaphorModel) else _without_pooler(encoder)
        own = self.encoder.state_dict()  # it may have only the lowest layers
        refuse_missing(name_or_path, own.keys() & loading["missing_keys"])
        self.encoder.load_state_dict({name: tensor for name, tensor in encoder.state_dict().items() if name in own})
        self.tokenizer_and_card = storage().read_encoder_tokenizer(name_or_path, revision)

    @overload
    @classmethod
    def from_pretrained(
        cls, pretrained_model_name_or_path: Source | None, *args: Any, output_loading_info: Literal[True], **kwargs: Any
    ) -> tuple[Self, dict[str, Any]]: ...

    @overload
    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Source | None, *args: Any, **kwargs: Any) -> Self: ...

    @classmethod
    def from_pretrained(
        cls, pretrained_model_name_or_path: Source | None, *args: Any, **kwargs: Any
    ) -> PreTrainedModel | tuple[Self, dict[str, Any]]:
        """Refuses a checkpoint that is damaged or incomplete. Only a head that it never had starts untrained.

        Args:
            pretrained_model_name_or_path: A folder or a repo id.
            **kwargs: Those of transformers, and fields of the config to change.

        Example:
            >>> model = SpanCorefModel.from_pretrained(anaphor.checkpoint("span-small-en"))
        """
        try:
            model, loading = cls._load_checked(pretrained_model_name_or_path, args, kwargs)
        except (AnaphorError, OSError) as error:
            return storage().refuse_load(error)
        return (model, loading) if kwargs.get("output_loading_info") else model

    @classmethod
    def _load_checked(cls, source: Source | None, args: tuple, kwargs: dict[str, Any]) -> tuple[Self, dict[str, Any]]:
        # Asked to raise for a size, transformers would only point to a report that may not be shown.
        options: dict[str, Any] = kwargs | {"ignore_mismatched_sizes": True, "output_loading_info": True}
        with reading_weights(source):
            loaded: Any = super().from_pretrained(source, *args, **options)
        model, loading = loaded
        if not kwargs.get("ignore_mismatched_sizes"):
            refuse_resized(source, [name for name, *_ in loading["mismatched_keys"]])
        if source is None:  # the caller gave the tensors
            return model, loading
        if loading["missing_keys"]:
            refuse_missing(source, cls._saved_names(source, kwargs) & set(loading["missing_keys"]))
        model.tokenizer_and_card = storage().read_tokenizer_and_card(source, kwargs)
        model._checksum_when_loaded = checksum(model)
        return model, loading

    @classmethod
    def _saved_names(cls, source: Source, kwargs: dict[str, Any]) -> set[str]:
        """The tensors of the model that was saved. Another class, or other settings, may have more."""
        config = storage().read_saved_config(cls.config_class, source, kwargs)
        saved_class = next((_CLASSES[name] for name in config.architectures or [] if name in _CLASSES), cls)
        with torch.device("meta"):
            return set(saved_class(config).state_dict())

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:  # type: ignore[override]
        """Writes a whole checkpoint: weights, config, code, tokenizer and card.

        Args:
            save_directory: The folder, which is made if it is new.
            **kwargs: Those of transformers. With `push_to_hub=True`, also `repo_id` and those of `push_to_hub`.

        Example:
            >>> model.save_pretrained("my-coref")
        """
        folder = Path(save_directory)
        if folder.is_file():
            raise AnaphorError(f"{folder} is a file, not a folder")
        push = storage().pop_push(self, folder, kwargs)
        # The original format of an int8 checkpoint would need the weights rounded again.
        options: dict[str, Any] = kwargs | {"save_original_format": False}
        state = kwargs.get("state_dict") or self.state_dict()
        if any(_COMPILED in name for name in state):
            options["state_dict"] = {name.replace(_COMPILED, ""): tensor for name, tensor in state.items()}
        super().save_pretrained(folder, **options)
        if not kwargs.get("is_main_process", True):
            return
        same_weights = kwargs.get("state_dict") is None and checksum(self) == self._checksum_when_loaded
        storage().write_tokenizer_and_card(folder, self.tokenizer_and_card, keep_scores=same_weights)
        push()

    def push_to_hub(self, repo_id: str, **options: Any) -> CommitInfo:
        """Uploads the weights, config, code, tokenizer and card, in one commit.

        Args:
            repo_id: Such as `"me/my-coref"`. The repo is made if it is new.
            **options: `private`, `revision`, `token`, `commit_message`, `commit_description`, `create_pr`, `tags`
                and `max_shard_size`.

        Example:
            >>> model.push_to_hub("me/my-coref", private=True)
        """
        return storage().push(self, repo_id, **options)

    @classmethod
    def register_for_auto_class(cls, auto_class: str | type = "AutoModel") -> None:
        """Does nothing, as the config always writes the code. The stock copier cannot follow a package."""

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        for name, parameter in module.named_parameters(recurse=False):
            if name not in ("weight", "bias", "in_proj_weight"):  # the heads' bare parameters all start at zero
                init.zeros_(parameter)


def checksum(*modules: nn.Module) -> int:
    total = 0
    for parameter in (each for module in modules for each in module.parameters() if not each.is_meta):
        total = zlib.crc32(parameter.detach().cpu().flatten().view(torch.uint8).numpy().data, total)
    return total


def _without_pooler(encoder: PreTrainedModel) -> PreTrainedModel:
    """Only token vectors are used, so a sentence pooler would be dead weight."""
    if hasattr(encoder, "pooler"):
        encoder.pooler = None  # type: ignore[assignment]
    return encoder


def _check_window(encoder: PreTrainedModel, window_size: int) -> None:
    limit = longest_window(encoder)
    if not 16 <= window_size <= limit:
        raise AnaphorError(f"window_size is {window_size}, but must be from 16 to this encoder's {limit} tokens")
