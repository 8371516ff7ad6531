"""`nlp.add_pipe("anaphor")`, which spaCy finds by an entry point.

spaCy imports this for every pipeline that it makes, with the component or without. So torch and transformers wait.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import minibatch

from .checkpoints import DEFAULT_MODEL, locate

if TYPE_CHECKING:
    from .pipelines.coreference import CoreferencePipeline

_DEFAULTS = {
    "model": DEFAULT_MODEL,
    "scheme": None,
    "singletons": False,
    "resolve": False,
    "min_score": None,
    "speech": False,
    "device": None,
    "runtime": None,
    "prefix": "coref_clusters",
}
# All is kept in span groups: a `DocBin` leaves out the values of extensions, unless it is told otherwise.
_REPLACEMENTS = "coref_replacements"
_SPEECH = "coref_speech"


class Coreference:
    """Fills `doc.spans["coref_clusters_1"]` and so on. A mention is widened to spaCy's tokens."""

    def __init__(self, model: str, prefix: str, options: dict[str, Any]) -> None:
        from .pipelines.runtimes.forks import use_one_thread_in_forks

        self.model = model
        self.prefix = prefix
        self.options = options
        # Loaded at first use, as `from_disk` or `from_bytes` may yet bring other weights.
        self._pipeline: CoreferencePipeline | None = None
        use_one_thread_in_forks()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 16) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            results = self._loaded()([doc.text for doc in batch], batch_size=batch_size)
            yield from map(self._fill, batch, results)

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """With the weights, so that the saved pipeline stands alone."""
        self._loaded().save_pretrained(path)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        self._pipeline = self._load(str(Path(path).resolve()))
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        """The files that `to_disk` writes, by name."""
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return srsly.msgpack_dumps({path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())})

    def from_bytes(self, data: bytes, exclude: Iterable[str] = ()) -> Self:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # Windows keeps a file that is still mapped
            for name, content in srsly.msgpack_loads(data).items():
                Path(folder, Path(name).name).write_bytes(content)
            return self.from_disk(folder)

    def _loaded(self) -> "CoreferencePipeline":
        if self._pipeline is None:
            self._pipeline = self._load(self.model)
        return self._pipeline

    def _load(self, model: str) -> "CoreferencePipeline":
        from transformers import pipeline

        return pipeline("coreference", model=locate(model), **self.options)  # type: ignore[call-overload]

    def _fill(self, doc: Doc, result: dict[str, Any]) -> Doc:
        for key in [key for key in doc.spans if key.rpartition("_")[0] == self.prefix]:
            del doc.spans[key]
        for key in (_REPLACEMENTS, _SPEECH):
            if key in doc.spans and doc.spans[key].attrs.get("prefix") == self.prefix:  # it names the old groups
                del doc.spans[key]
        keys = {cluster["id"]: f"{self.prefix}_{number}" for number, cluster in enumerate(result["clusters"], 1)}
        for cluster in result["clusters"]:
            mentions = cluster["mentions"]
            key = keys[cluster["id"]]
            spans = [_span(doc, mention, cluster["type"], key) for mention in mentions]
            attrs = {name: cluster[name] for name in ("representative", "names", "type")}
            attrs["scores"] = [each["score"] for each in mentions]
            doc.spans[key] = SpanGroup(doc, name=key, spans=spans, attrs=attrs)
        if "resolved_text" in result:
            self._add_replacements(doc, result, keys)
        if "speech" in result:
            self._add_speech(doc, result, keys)
        return doc

    def _add_replacements(self, doc: Doc, result: dict[str, Any], keys: dict[int, str]) -> None:
        resolved = result["resolved_text"]
        replacements = result["replacements"]
        spans = [
            _span(doc, each, resolved[each["resolved_start"] : each["resolved_end"]], keys[each["cluster"]])
            for each in replacements
        ]
        attrs = {"prefix": self.prefix, "resolved_text": resolved, "scores": [each["score"] for each in replacements]}
        doc.spans[_REPLACEMENTS] = SpanGroup(doc, name=_REPLACEMENTS, spans=spans, attrs=attrs)

    def _add_speech(self, doc: Doc, result: dict[str, Any], keys: dict[int, str]) -> None:
        names = {cluster["id"]: cluster["representative"] for cluster in result["clusters"]}
        spans = [_span(doc, each, names.get(each["speaker"]), keys.get(each["speaker"])) for each in result["speech"]]
        doc.spans[_SPEECH] = SpanGroup(doc, name=_SPEECH, spans=spans, attrs={"prefix": self.prefix})


def _span(doc: Doc, found: dict[str, Any], label: str | None, group: str | None) -> Span:
    """Its id is the key of its cluster's group."""
    span = doc.char_span(found["start"], found["end"], label or "", alignment_mode="expand", span_id=group or "")
    return span or doc[:0]  # an empty turn has no token


def _resolved_text(doc: Doc) -> str | None:
    return doc.spans[_REPLACEMENTS].attrs["resolved_text"] if _REPLACEMENTS in doc.spans else None


@Language.factory("anaphor", default_config=_DEFAULTS, assigns=["doc.spans"])
def make_component(
    nlp: Language,
    name: str,
    model: str,
    scheme: str | None,
    singletons: bool,
    resolve: bool,
    min_score: float | None,
    speech: bool,
    device: str | None,
    runtime: str | None,
    prefix: str,
) -> Coreference:
    """Makes the component. All arguments but the first two, which spaCy gives, are the keys of its `config`.

    Args:
        model: a shipped model's name, a folder or a repo id.
        scheme: whose idea of a mention, such as `"litbank"`; by default, the model's first.
        singletons: whether to keep mentions that join no cluster.
        resolve: whether to fill `doc._.resolved_text` and `doc.spans["coref_replacements"]`.
        min_score: that a replacement needs; by default, the pipeline's.
        speech: whether to fill `doc.spans["coref_speech"]` with quotations and turns, labelled by speaker.
        device: such as `"cpu"` or `"cuda:0"`; by default, an accelerator if there is one.
        runtime: `"onnx"` or `"torch"`; by default ONNX Runtime, where it is installed and fits.
        prefix: of the keys in `doc.spans`, which go on with `_1`, `_2` and so on.

    Example:
        >>> nlp = spacy.blank("en")
        >>> nlp.add_pipe("anaphor", config={"device": "cpu"})
        >>> nlp("Marta lost her key.").spans["coref_clusters_1"]
        [Marta, her]
    """
    options: dict[str, Any] = {"scheme": scheme, "singletons": singletons, "device": device, "runtime": runtime}
    options |= {"resolve": resolve, "min_score": min_score, "speech": speech}
    if resolve:  # only then, as other coreference components use this name too
        Doc.set_extension("resolved_text", getter=_resolved_text, force=True)
    return Coreference(model, prefix, options)
