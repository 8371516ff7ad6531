"""Uploads a checkpoint to the Hub, whole and in one commit."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, ModelCard, get_token
from huggingface_hub.utils import validate_repo_id

from .card_text import card_for, plain_card
from .companions import CARD, TOKENIZER_FILES
from .errors import AnaphorError
from .remote_code import flat_sources

_WEIGHTS = ("model.safetensors", "model-?????-of-?????.safetensors", "model.safetensors.index.json")
# Nothing else leaves the machine: a run's folder also holds training state, and may hold the user's data.
_UPLOADED = ("config.json", *_WEIGHTS, *TOKENIZER_FILES)
_PUSH_OPTIONS = ("commit_description", "commit_message", "create_pr", "private", "revision", "tags", "token")
_REFUSALS = {
    401: "the Hub refused the token (401); log in again with `hf auth login`",
    403: "the token may not write to this repo (403); use a write token, and a namespace of your own",
}


def check_push(repo_id: str, token: str | bool | None = None) -> str:
    """What can be checked before any work is done. Gives the token to use."""
    with _one_line_errors(repo_id):
        validate_repo_id(repo_id)
    found = get_token() if token in (None, True) else token
    if not found:
        raise AnaphorError(f"cannot push to {repo_id}: no token; run `hf auth login`, or set HF_TOKEN")
    return str(found).strip()


def push_folder(
    folder: str | os.PathLike,
    repo_id: str,
    *,
    private: bool | None = None,
    revision: str | None = None,
    token: str | bool | None = None,
    commit_message: str | None = None,
    commit_description: str | None = None,
    create_pr: bool = False,
    tags: Sequence[str] | None = None,
) -> Any:
    """Uploads a checkpoint's weights, config, tokenizer and card, with this code. The folder is only read."""
    folder = Path(folder)
    files = {path.name: path for pattern in _UPLOADED for path in folder.glob(pattern)}
    weights = "model.safetensors.index.json" if "model.safetensors.index.json" in files else "model.safetensors"
    for required in ("config.json", weights, *TOKENIZER_FILES):
        if required not in files:
            raise AnaphorError(f"cannot push to {repo_id}: the checkpoint has no {required}")
    token = check_push(repo_id, token)
    api = HfApi(token=token)
    is_branch = revision not in (None, "main") and not str(revision).startswith("refs/pr/")
    with _one_line_errors(repo_id, token):
        card = (folder / CARD).read_text(encoding="utf-8-sig") if (folder / CARD).is_file() else plain_card(folder)
        repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
        if private and not api.model_info(repo_id).private:
            raise AnaphorError("it exists and is public, but a private repo was asked for")
        if is_branch:
            api.create_branch(repo_id, branch=str(revision), exist_ok=True)
        texts = flat_sources() | {CARD: _tagged(card_for(card, repo_id, revision if is_branch else None), tags)}
        contents: dict[str, Any] = {name: text.encode() for name, text in texts.items()} | files
        # An older model.safetensors would be loaded in place of new shards.
        stale = [
            CommitOperationDelete(name)
            for name in api.list_repo_files(repo_id, revision=revision)
            if name not in contents and any(fnmatch(name, pattern) for pattern in _WEIGHTS)
        ]
        return api.create_commit(
            repo_id,
            [*stale, *(CommitOperationAdd(name, content) for name, content in contents.items())],
            commit_message=commit_message or "Upload model",
            commit_description=commit_description,
            revision=revision,
            create_pr=create_pr,
        )


def push_saved(saveable: Any, repo_id: str, max_shard_size: int | str | None = None, **options: Any) -> Any:
    """`push_to_hub` for a model or a pipeline. The stock one leaves the tokenizer and the card out."""
    check_push(repo_id, options.get("token"))
    with TemporaryDirectory() as folder:
        saveable.save_pretrained(folder, **({"max_shard_size": max_shard_size} if max_shard_size else {}))
        return push_folder(folder, repo_id, **options)


def pop_push(folder: str | os.PathLike, options: dict[str, Any]) -> Callable[[], Any]:
    """Takes what is about pushing out of `save_pretrained`'s options, and gives what to call after saving."""
    repo_id = options.pop("repo_id", Path(folder).name)
    push = partial(
        push_folder, folder, repo_id, **{name: options.pop(name) for name in _PUSH_OPTIONS if name in options}
    )
    return push if options.pop("push_to_hub", False) and options.get("is_main_process", True) else lambda: None


def _tagged(text: str, tags: Sequence[str] | None) -> str:
    if not tags:
        return text
    card = ModelCard(text)
    card.data["tags"] = list(dict.fromkeys([*card.data.get("tags", []), *([tags] if isinstance(tags, str) else tags)]))
    return str(card)


def _cause(error: Exception) -> str:
    for each in (error, error.__cause__):
        if refusal := _REFUSALS.get(getattr(getattr(each, "response", None), "status_code", 0)):
            return refusal
    # A failed upload of a large file is wrapped in an error that gives no reason.
    reason = error.__cause__ if isinstance(error, RuntimeError) and error.__cause__ else error
    return " ".join(str(reason).split()) or type(reason).__name__  # the Hub's own words come on later lines


@contextmanager
def _one_line_errors(repo_id: str, token: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the client raises its own errors, its HTTP library's, and wrappers of both
        cause = _cause(error)
        raise AnaphorError(f"cannot push to {repo_id}: {cause.replace(token, '***') if token else cause}") from None
