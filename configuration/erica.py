"""The config of the entity- and relation-aware encoder, and of its tasks."""

from dataclasses import field
from typing import ClassVar

from .base import AnaphorConfig
from .errors import AnaphorError


class EricaConfig(AnaphorConfig):
    """Serves `EricaModel` and its task classes. The relations that one tells apart are in `id2label`.

    Its arguments are the fields below and those of its base classes, by keyword.

    Example:
        >>> model = EricaModel(EricaConfig(window_size=256, window_overlap=64))
    """

    model_type = "anaphor-erica"
    model_classes: ClassVar[dict[str, str]] = {
        "AutoModel": "EricaModel",
        "AutoModelForPreTraining": "EricaForPreTraining",
        "AutoModelForTokenClassification": "EricaForDocumentRelationExtraction",
        "AutoModelForSequenceClassification": "EricaForRelationClassification",
        "AutoModelForMultipleChoice": "EricaForMultipleChoice",
        "AutoModelForQuestionAnswering": "EricaForQuestionAnswering",
        "AutoModelForTextEncoding": "EricaForEntityTyping",  # those for classification are taken
    }
    pipeline_classes: ClassVar[dict[str, str]] = {"relation-extraction": "RelationExtractionPipeline"}
    pipeline_model: ClassVar[str] = "AutoModelForTokenClassification"
    serves_as_encoder: ClassVar[bool] = True

    window_size: int = 512
    window_overlap: int = 128  # tokens that neighbouring windows share, if that is at most half of one
    max_question_tokens: int = 64
    mark_shared_tokens: bool = False  # for extractive answers: those in both the question and the window

    temperature: float = 0.05
    max_negatives: int = 64  # for each anchor of relation discrimination

    head_size: int = 128
    head_dropout: float = 0.1
    negatives_per_positive: int | None = 3  # pairs without a relation that training samples; None takes all
    relation_threshold: float = 0.5  # tuned on dev
    relation_names: dict[str, str] = field(default_factory=dict)  # in words, by label

    def check(self) -> None:
        super().check()
        if not self.temperature:
            raise AnaphorError("temperature must be above 0")
        if self.max_question_tokens > self.window_size // 2:
            raise AnaphorError(
                f"max_question_tokens is {self.max_question_tokens}, but must be at most half of the window_size, "
                f"{self.window_size}"
            )
