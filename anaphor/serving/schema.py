"""Requests and results, as the OpenAPI schema states them.

Only a request's options are checked by these classes. Its documents are checked by the pipeline, in its own words.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from .limits import Limits

Span = tuple[int, int]
_EXAMPLE = "Marta lost her key. She looked for it everywhere."


class Message(BaseModel):
    role: str
    content: str | list[dict[str, object]] | None = Field(description="A text, or parts that may have a `text`.")
    name: str | None = Field(None, description="The speaker's, in the place of the role.")


class Document(BaseModel):
    """Has one of `text`, `sentences` and `messages`. Offsets count Unicode code points, and leave the end out."""

    id: object = Field(None, description="Your own, which its result gets too.")
    text: str | None = None
    sentences: list[list[str]] | None = Field(None, description="Your own words. The text is them joined by spaces.")
    speakers: list[str | None] | None = Field(None, description="One name for each of the sentences.")
    messages: list[Message] | None = Field(None, description="A chat. The text has a `Name: content` line for each.")
    mentions: list[Span] | None = Field(None, description="Clusters just these spans.")
    query: Span | None = Field(None, description="Gives only this span's cluster. Not for events.")
    chunks: list[Span] | None = Field(None, description="Spans to rewrite so that each stands alone. Not for events.")


class EventParameters(BaseModel):
    """The pipeline's options. One that is null or left out has its default."""

    model_config = ConfigDict(extra="forbid", strict=True)

    cross_document: bool | None = Field(None, description="Takes the list as one collection, with shared cluster ids.")
    language: str | None = Field(None, description="A code such as `en`, in the place of a guess.")
    singletons: bool | None = Field(None, description="Keeps mentions that join no cluster.")


class EntityParameters(EventParameters):
    """The pipeline's options. One that is null or left out has its default."""

    chunks: Literal["sentences"] | None = Field(None, description="Rewrites each sentence so that it stands alone.")
    min_score: float | None = Field(None, ge=0, le=1, description="The score that a replacement needs.")
    names: dict[str, list[str]] | None = Field(None, description="Known entities, each with its other names.")
    resolve: bool | None = Field(None, description="Adds the text with names in the place of pronouns.")
    scheme: str | None = Field(None, description="Whose idea of a mention holds, of those that the model has.")
    speech: bool | None = Field(None, description="Adds each quotation and turn, with its speaker.")


class EventRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"inputs": _EXAMPLE}]})

    inputs: Annotated[str | Document | list[str | Document], SkipValidation] = Field(
        description="One document gives one result, and a list gives a list."
    )
    parameters: EventParameters | None = None


class EntityRequest(EventRequest):
    parameters: EntityParameters | None = None


class Passage(BaseModel):
    start: int
    end: int


class Argument(Passage):
    text: str
    role: str


class Mention(Passage):
    text: str
    score: float = Field(description="The probability that it belongs in its cluster.")
    word_start: int | None = Field(None, description="With given sentences.")
    word_end: int | None = None
    type: str | None = Field(None, description="Of an event.")
    arguments: list[Argument] | None = Field(None, description="Of an event.")


class Cluster(BaseModel):
    id: int
    representative: str
    names: list[str] = Field(description="The most used first.")
    type: str | None = Field(description="Such as `person`; null from a model without types.")
    mentions: list[Mention]


class Replacement(Passage):
    resolved_start: int
    resolved_end: int
    cluster: int
    score: float


class Speech(Passage):
    speaker: int | None = Field(description="A cluster's id.")


class Chunk(Passage):
    resolved_text: str
    entities: list[int] = Field(description="The ids of the clusters that it refers to.")


class Result(BaseModel):
    """Offsets count the Unicode code points of `text`, and leave the end out."""

    id: object = Field(None, description="The document's, if it has one.")
    text: str
    language: str | None = Field(description="A text in a language that the model does not read has no clusters.")
    clusters: list[Cluster]
    resolved_text: str | None = Field(None, description="With `resolve`.")
    replacements: list[Replacement] | None = Field(None, description="With `resolve`.")
    speech: list[Speech] | None = Field(None, description="With `speech`.")
    chunks: list[Chunk] | None = Field(None, description="With chunks or messages.")


class Picture(BaseModel):
    html: str = Field(description="A page that needs no other file.")
    results: list[Result]


class Health(BaseModel):
    status: Literal["ok"]
    task: str
    queued: int = Field(description="Requests that wait or run.")
    limits: Limits


class Error(BaseModel):
    error: str = Field(description="One line that says why.")
