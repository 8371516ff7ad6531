"""Ties an adapter to the very encoder that it was trained over. Over any other, it would give noise."""

from dataclasses import dataclass
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Self

from huggingface_hub import hf_hub_download
from transformers import AutoTokenizer

from ..configuration.errors import AnaphorError, first_line
from ..modeling.base import AnaphorModel
from ..pipelines.saving.tokenizer_and_card import check_tokenizer

_OF_FOLDER = "sha256:"


@dataclass(frozen=True)
class PinnedEncoder:
    """`revision` is a repo's commit, or a digest of a folder's weights. The first release's adapters have none."""

    name: str
    revision: str | None

    @classmethod
    def as_loaded(cls, name: str) -> Self:
        """Of an encoder that has just been loaded by its name alone."""
        if Path(name).is_dir():
            return cls(name, _digest(Path(name)))
        snapshot = Path(hf_hub_download(name, "config.json", local_files_only=True)).parent
        return cls(name, snapshot.name)

    def load_into(self, model: AnaphorModel) -> None:
        folder = Path(self.name)
        is_digest = str(self.revision).startswith(_OF_FOLDER)
        if (is_digest or folder.is_absolute()) and not folder.is_dir():
            raise AnaphorError(f"it was trained over the encoder in {folder}, which is gone")
        if is_digest and _digest(folder) != self.revision:
            raise AnaphorError(f"it was trained over the encoder in {folder}, whose weights have since changed")
        commit = None if is_digest else self.revision
        try:
            model.load_encoder(self.name, commit)
            check_tokenizer(AutoTokenizer.from_pretrained(self.name, revision=commit, trust_remote_code=False))
        except OSError as error:
            command = f"hf download {self.name}" + (f" --revision {commit}" if commit else "")
            raise AnaphorError(f"it needs the encoder {self.name}; try `{command}` ({first_line(error)})") from None


def _digest(folder: Path) -> str:
    digest = sha256()
    for path in sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("pytorch_model*.bin")):
        with path.open("rb") as file:
            digest.update(file_digest(file, "sha256").digest())
    return _OF_FOLDER + digest.hexdigest()
