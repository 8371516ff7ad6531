"""Uploads a checkpoint to the Hub, whole and in one commit."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitInfo, CommitOperationAdd, CommitOperationDelete, HfApi, ModelCard, get_token
from huggingface_hub.utils import validate_repo_id

from ...configuration.base import AnaphorConfig
from ...configuration.errors import AnaphorError
from ...configuration.storage import Saveable, storage
from .card_edits import card_for
from .code_files import CODE_FILE, old_code_among
from .endpoint import ENDPOINT_FILES, has_pipeline
from .tokenizer_and_card import CARD, TOKENIZER_FILES

_WEIGHTS = ("model.safetensors", "model-?????-of-?????.safetensors", "model.safetensors.index.json")
# Nothing else leaves the machine: a run's folder also holds training state, and may hold the user's data.
_UPLOADED = ("config.json", CODE_FILE, *_WEIGHTS, *TOKENIZER_FILES, CARD)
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


def push_folder(folder: str | os.PathLike, repo_id: str, **options: Any) -> CommitInfo:
    """Uploads a checkpoint that any version of anaphor saved, with the code of this one. The folder is only read."""
    files = _files_in(Path(folder))
    _check_whole(files, repo_id)
    with TemporaryDirectory() as renewed:
        AnaphorConfig.of_checkpoint(str(folder)).save_pretrained(renewed)
        if CARD not in files:
            storage().write_tokenizer_and_card(Path(renewed), {}, keep_scores=False)
        return _upload(files | _files_in(Path(renewed)), repo_id, **options)


def push_saved(saveable: Saveable, repo_id: str, max_shard_size: int | str | None = None, **options: Any) -> CommitInfo:
    """`push_to_hub` for a config, a model or a pipeline. The stock one leaves the tokenizer and the card out."""
    check_push(repo_id, options.get("token"))
    with TemporaryDirectory() as folder:
        saveable.save_pretrained(folder, **({"max_shard_size": max_shard_size} if max_shard_size else {}))
        return _push_just_saved(saveable, Path(folder), repo_id, options)


def pop_push(saveable: Saveable, folder: str | os.PathLike, save_options: dict[str, Any]) -> Callable[[], object]:
    """Takes what is about pushing out of `save_pretrained`'s options, and gives what to call after saving."""
    repo_id = save_options.pop("repo_id", Path(folder).name)
    options = {name: save_options.pop(name) for name in _PUSH_OPTIONS if name in save_options}
    if save_options.pop("push_to_hub", False) and save_options.get("is_main_process", True):
        return partial(_push_just_saved, saveable, Path(folder), repo_id, options)
    return lambda: None


def _push_just_saved(saveable: Saveable, folder: Path, repo_id: str, options: Mapping[str, Any]) -> CommitInfo:
    files = _files_in(folder)
    if isinstance(saveable, AnaphorConfig):
        return _upload({name: files[name] for name in ("config.json", CODE_FILE)}, repo_id, **options)
    _check_whole(files, repo_id)
    return _upload(files, repo_id, **options)


def _files_in(folder: Path) -> dict[str, Path]:
    return {path.name: path for pattern in _UPLOADED for path in folder.glob(pattern)}


def _check_whole(files: Mapping[str, Path], repo_id: str) -> None:
    weights = "model.safetensors.index.json" if "model.safetensors.index.json" in files else "model.safetensors"
    for required in ("config.json", weights, *TOKENIZER_FILES):
        if required not in files:
            raise AnaphorError(f"cannot push to {repo_id}: the checkpoint has no {required}")


def _upload(
    files: Mapping[str, Path],
    repo_id: str,
    *,
    private: bool | None = None,
    revision: str | None = None,
    token: str | bool | None = None,
    commit_message: str | None = None,
    commit_description: str | None = None,
    create_pr: bool = False,
    tags: Sequence[str] | None = None,
) -> CommitInfo:
    token = check_push(repo_id, token)
    api = HfApi(token=token)
    is_branch = revision not in (None, "main") and not str(revision).startswith("refs/pr/")
    with _one_line_errors(repo_id, token):
        card = files[CARD].read_text(encoding="utf-8-sig") if CARD in files else None
        repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
        if private and not api.model_info(repo_id).private:
            raise AnaphorError("it exists and is public, but a private repo was asked for")
        if is_branch:
            api.create_branch(repo_id, branch=str(revision), exist_ok=True)
        contents: dict[str, Path | bytes] = dict(files)
        if card is not None:
            contents[CARD] = _tagged(card_for(card, repo_id, revision if is_branch else None), tags).encode()
        in_repo = api.list_repo_files(repo_id, revision=revision)
        if any(map(_is_weights, files)) and has_pipeline(files["config.json"]):
            contents |= {name: content for name, content in ENDPOINT_FILES.items() if name not in in_repo}
        deletions = map(CommitOperationDelete, _superseded(in_repo, files))
        return api.create_commit(
            repo_id,
            [*deletions, *(CommitOperationAdd(name, content) for name, content in contents.items())],
            commit_message=commit_message or "Upload model",
            commit_description=commit_description,
            revision=revision,
            create_pr=create_pr,
        )


def _superseded(in_repo: Sequence[str], uploaded: Collection[str]) -> list[str]:
    """An older model.safetensors would be loaded in place of new shards."""
    old_weights = [name for name in in_repo if _is_weights(name) and name not in uploaded]
    return old_code_among(in_repo) + (old_weights if any(map(_is_weights, uploaded)) else [])


def _is_weights(file_name: str) -> bool:
    return any(fnmatch(file_name, pattern) for pattern in _WEIGHTS)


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
