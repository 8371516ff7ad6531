"""Makes a text's title a mention of what the text calls *this library*, which no corpus teaches a model."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from ..languages.base import Language, Pronoun, Title
from ..text.requests import Request
from ..text.spans import Span
from .naming import Use, UseReader
from .results import Prediction, ScoredSpan

_SCORE_OF_A_RULE = 0.9


def with_title(request: Request, prediction: Prediction, singletons: bool) -> Prediction:
    """The title, its repetitions and the phrases that mean it become one cluster."""
    title = request.prose.title
    if title is None or request.given_spans:
        return prediction
    document = request.prose.in_place
    reader = UseReader(request.prose)
    heading = document.character_span((title.first, title.end))
    clusters = [sorted(cluster) for cluster in prediction.clusters]
    references = _as_found(list(map(document.character_span, title.references)), clusters, reader)
    joined: dict[Span, float] = {}
    kept: list[tuple[list[ScoredSpan], str | None]] = []
    title_type = None
    for cluster, kind in zip(clusters, prediction.types or [None] * len(clusters), strict=True):
        uses = reader.uses(mention[:2] for mention in cluster)
        if any(title.is_spelled(use.name) for use in uses):
            if _is_a_person(uses, kind, references, reader.language):
                return prediction
            moved = set(_but_for_ordinary_words(uses, title, heading, references, reader.language))
        else:
            moved = set(_leaning_on(references, uses, reader))
        references -= {use.span for use in uses} - moved  # the model knows of another library
        joined |= {(start, end): score for start, end, score in cluster if (start, end) in moved}
        rest = [mention for mention in cluster if mention[:2] not in moved]
        if len(rest) > 1 or (rest and (singletons or not moved)):
            kept.append((rest, kind))
        title_type = title_type or (kind if moved else None)
    if not references:
        return prediction
    joined |= dict.fromkeys([heading, *references], _SCORE_OF_A_RULE)
    kept.append(([(*span, score) for span, score in sorted(joined.items())], title_type))
    linked = sorted(map(document.word_range, references))
    evidence = prediction.evidence and prediction.evidence.relinked(linked, (title.first, title.end), _SCORE_OF_A_RULE)
    types = [kind for _, kind in kept]
    return replace(prediction, clusters=[cluster for cluster, _ in kept], types=types, evidence=evidence)


def _as_found(references: list[Span], clusters: list[list[ScoredSpan]], reader: UseReader) -> set[Span]:
    """Where the model has a reference without its possessive ending, that is the mention."""
    found = {mention[:2] for cluster in clusters for mention in cluster}
    shorter = {}
    for start, end in references:
        stem = reader.language.without_possessive(reader.prose.in_place.text[start:end])
        shorter[start, end] = (start, start + len(stem))
    return {short if short in found else span for span, short in shorter.items()}


def _pronouns(uses: list[Use], language: Language) -> dict[Span, Pronoun]:
    return {use.span: pronoun for use in uses if (pronoun := language.pronouns.get(use.phrase.lower()))}


def _is_a_person(uses: list[Use], kind: str | None, references: Collection[Span], language: Language) -> bool:
    """Many a project has a person's name, so the type counts only for a full one, if no mention speaks against it."""
    pronouns = _pronouns(uses, language).values()
    if any(pronoun.is_for_one_person for pronoun in pronouns):
        return True
    is_a_thing = any(pronoun.gender == "neuter" for pronoun in pronouns) or any(use.span in references for use in uses)
    has_a_full_name = any(" " in use.name for use in uses)
    is_linked = len(uses) > 1  # asking for singletons must change no other cluster
    return kind == "person" and has_a_full_name and is_linked and not is_a_thing


def _but_for_ordinary_words(
    uses: list[Use], title: Title, heading: Span, references: Collection[Span], language: Language
) -> list[Span]:
    """Of a cluster that has the title's name. A model may have put *requests* and their *they* in it."""
    pronouns = _pronouns(uses, language)
    plurals = {span for span, pronoun in pronouns.items() if pronoun.is_plural and pronoun.person == 3}
    in_lower_case = [use for use in uses if use.phrase == title.text.lower() and use.span != heading]
    ordinary = {use.span for use in in_lower_case if plurals or not use.name}
    if not ordinary:
        return [use.span for use in uses]
    staying = ordinary | plurals
    meant = [use.span for use in uses if use.name or use.span in references or use.span in pronouns]
    return [span for span in meant if span not in staying]


def _leaning_on(references: Collection[Span], uses: list[Use], reader: UseReader) -> Iterator[Span]:
    """Of a cluster without the title's name: its references, and what leans on them."""
    first = next((at for at, use in enumerate(uses) if use.span in references), None)
    if first is None:
        return
    noun = reader.language.without_possessive(uses[first].phrase).split()[-1]
    is_pronoun = reader.language.is_pronoun(noun)
    if not is_pronoun and any(use.name or noun in use.phrase.split()[2:] for use in uses[:first]):
        return
    for use in uses[first:]:
        words = reader.prose.in_place.word_range(use.span)
        is_description = reader.language.description_at(reader.wording, *words) is not None
        if use.span in references or reader.language.is_pronoun(use.phrase) or is_description:
            yield use.span
