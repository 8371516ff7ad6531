"""The code in a checkpoint's folder: one file, which takes the place of the many that anaphor 0.1 wrote."""

from collections.abc import Iterable
from pathlib import Path

from ...configuration.base import CODE_MODULE

CODE_FILE = f"{CODE_MODULE}.py"
OLD_ENTRY_FILE = "pipelines_remote.py"
# They are listed, as a pattern could match a file of the user's.
_OLD_MODULES = {
    "configuration": "base card_text card_uses companions corefqa entities erica errors events hub remote_code span",
    "modeling": "base batch entities int8 onnx_encoder onnx_graph",
    "modeling_corefqa": "answer_key answers decoders edges hints linker losses model queries reader",
    "modeling_erica": "discrimination masked_words model pooling pretraining questions relations",
    "modeling_events": (
        "arguments batch consistency encoders finder gate graph linker losses metric_losses model scorers table"
    ),
    "modeling_layers": (
        "agglomeration blocks decoders detectors grouping higher_order incremental linker links losses "
        "mention_encoders mention_table mentions pair_features pair_scorers pruners sliding taggers windows"
    ),
    "modeling_span": "book cast model",
    "pipelines": (
        "base books calibration collection coreference document entity_featurizer event_featurizer events "
        "featurizer inputs lexicon parses query_featurizer quotations relations remote results rewriting "
        "segmentation special_tokens stems topics turns"
    ),
}
_OLD_FILES = {f"{prefix}_{name}.py" for prefix, names in _OLD_MODULES.items() for name in names.split()}


def old_code_among(file_names: Iterable[str]) -> list[str]:
    """None, unless their entry file shows that anaphor wrote them. It comes last, so that it is deleted last."""
    found = _OLD_FILES.intersection(file_names)
    if OLD_ENTRY_FILE not in found:
        return []
    return [*sorted(found - {OLD_ENTRY_FILE}), OLD_ENTRY_FILE]


def remove_old_code(folder: Path) -> None:
    for name in old_code_among(path.name for path in folder.iterdir()):
        (folder / name).unlink(missing_ok=True)


def write_code_file(folder: Path, code: str) -> None:
    (folder / CODE_FILE).write_bytes(code.encode())
    remove_old_code(folder)
