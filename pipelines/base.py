"""What every pipeline shares: the ways to give documents, batching and options."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from functools import partial
from typing import Any, ClassVar

from transformers import Pipeline

from ..configuration.errors import AnaphorError
from ..configuration.hub import pop_push, push_saved

_DEFAULT_BATCH_SIZE = 16
_CHARACTERS_PER_BATCH = 50_000  # closes a batch early, so that long documents do not add up in memory


class DocumentPipeline(Pipeline):
    """One document gives one dict, a sized collection a list, and any other iterable a lazy iterator.

    `preprocess` takes a document and its position, and gives a request with a `.document`. `_forward` takes a
    list of requests and gives one prediction each. `postprocess` takes a request and its prediction.
    """

    task_name: ClassVar[str]
    model: Any
    tokenizer: Any
    _load_tokenizer: Any = True
    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False
    preprocess: Any
    _forward: Any
    postprocess: Any

    def __init__(self, model: Any, *args: Any, **kwargs: Any) -> None:
        if not hasattr(model.config, "pipeline_classes"):
            raise AnaphorError(f"a {model.config.model_type} model is not a trained anaphor model")
        if self.task_name not in (tasks := model.config.pipeline_classes):
            raise AnaphorError(f"an {model.config.model_type} model does {', '.join(tasks)}, not {self.task_name}")
        for name in ("local_files_only", "torch_dtype"):  # `pipeline()` uses these, and still passes them on
            kwargs.pop(name, None)
        super().__init__(model, *args, **kwargs)
        self.model.eval()

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        """Writes a whole checkpoint. The stock method would push twice, the model first and without this tokenizer."""
        push = pop_push(save_directory, kwargs)
        self.model.save_pretrained(save_directory, **kwargs)
        self.tokenizer.save_pretrained(save_directory)
        push()

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Uploads weights, tokenizer, code and card. Takes `private`, `revision`, `token` and the like."""
        return push_saved(self, repo_id, **options)

    def __call__(  # type: ignore[override]
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        # The stock method takes tuples and datasets for one input, and fails on an empty list.
        for_reading, for_model, _ = self._sanitize_parameters(**options)
        read = partial(self.preprocess, **self._preprocess_params | for_reading)
        batch_size = next(size for size in (batch_size, self._batch_size, _DEFAULT_BATCH_SIZE) if size is not None)
        if not isinstance(batch_size, int) or batch_size < 1:
            raise AnaphorError(f"batch_size must be a whole number above 0, not {batch_size!r}")
        is_one = isinstance(inputs, str | bytes | bytearray | Mapping) or not _is_collection(inputs)
        results = self._results(self._batches([inputs] if is_one else inputs, read, batch_size), for_model)
        if is_one:
            return next(results)
        return list(results) if isinstance(inputs, Sized) else results

    def _results(self, batches: Iterable[list[Any]], options: dict[str, Any]) -> Iterator[dict[str, Any]]:
        for requests in batches:
            yield from map(self.postprocess, requests, self.forward(requests, **self._forward_params | options))

    def _batches(self, inputs: Iterable[Any], read: Callable[..., Any], batch_size: int) -> Iterator[list[Any]]:
        requests: list[Any] = []
        characters = 0
        for position, given in enumerate(inputs):
            requests.append(read(given, position=position))
            characters += len(requests[-1].document.text)
            if len(requests) == batch_size or characters >= _CHARACTERS_PER_BATCH:
                yield requests
                requests, characters = [], 0
        if requests:
            yield requests


def _is_collection(inputs: Any) -> bool:
    """A torch dataset, such as `KeyDataset`, has a length and items but no `__iter__`."""
    return isinstance(inputs, Iterable | Sized)
