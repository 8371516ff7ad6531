"""Makes any model's clusters agree with the entities that a caller names."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..text.requests import Request
from ..text.spans import Span
from ..text.turns import turns_of
from .known_names import KnownNames
from .naming import UseReader
from .results import Prediction, with_shared_names

Label = str | int  # a known entity's key, or the number of another cluster


@dataclass
class _Mention:
    span: Span
    score: float
    cluster: int | None  # the model's; None if it left the mention out
    key: str | None  # the entity that it names
    lone_name: str | None = None  # a name of one word, without a title
    has_full_name: bool = False
    is_personal: bool = False  # whether it states a person's gender


def with_known_entities(
    requests: Sequence[Request], predictions: Sequence[Prediction], known: KnownNames
) -> list[Prediction]:
    """For one document, or a collection. Each known entity becomes one cluster, which its key stands for."""
    documents = [_mentions(*pair, known) for pair in zip(requests, predictions, strict=True)]
    keys = _keys_of_clusters([mention for mentions in documents for mention in mentions], known)
    types = {
        number: kind for each in predictions for number, kind in zip(_numbers(each), each.types or [], strict=False)
    }
    grouped = [_grouped(mentions, keys, request.query) for mentions, request in zip(documents, requests, strict=True)]
    votes: dict[Label, Counter[str | None]] = defaultdict(Counter)  # for its type
    for clusters in grouped:
        for label, mentions in clusters.items():
            votes[label].update(types.get(each.cluster) for each in mentions if each.cluster is not None)
    ids = {label: number for number, label in enumerate(votes)}
    regrouped = [
        replace(
            prediction,
            clusters=[[(*each.span, each.score) for each in mentions] for mentions in clusters.values()],
            ids=[ids[label] for label in clusters],
            types=[max(votes[label], key=votes[label].__getitem__, default=None) for label in clusters],
        )
        for prediction, clusters in zip(predictions, grouped, strict=True)
    ]
    representatives = {number: label for label, number in ids.items() if isinstance(label, str)}
    return with_shared_names(requests, regrouped, representatives)


def _numbers(prediction: Prediction) -> Sequence[int]:
    return range(len(prediction.clusters)) if prediction.ids is None else prediction.ids


def _mentions(request: Request, prediction: Prediction, known: KnownNames) -> list[_Mention]:
    """The model's, and the uses of known names that it left out, in text order."""
    reader = UseReader(request.prose)
    document = request.prose.in_place

    def read(span: Span, score: float, cluster: int | None) -> _Mention:
        words = document.word_range(span)
        traits = reader.language.traits_of(reader.wording, *words)
        name = traits.name
        lone_name = name.words[0] if name and len(name.words) == 1 and not name.title else None
        key = known.key_of(words, traits, reader.wording, reader.language)
        has_full_name = name is not None and len(name.words) > 1
        is_personal = traits.gender in ("feminine", "masculine")
        return _Mention(span, score, cluster, key, lone_name, has_full_name, is_personal)

    mentions = [
        read((start, end), score, number)
        for number, cluster in zip(_numbers(prediction), prediction.clusters, strict=True)
        for start, end, score in cluster
    ]
    speakers = _given_speakers(request, prediction, known)
    for mention in mentions:
        mention.key = mention.key or speakers.get(mention.span)
    named = {(word, each.key) for each in mentions if each.key for word in range(*document.word_range(each.span))}
    taken = {each.span for each in mentions}
    for span in _places_of_names(request, reader, known):
        missed = read(span, 1.0, None)
        if missed.key and span not in taken and (document.word_range(span)[0], missed.key) not in named:
            mentions.append(missed)
            taken.add(span)
    return sorted(mentions, key=lambda each: each.span)


def _given_speakers(request: Request, prediction: Prediction, known: KnownNames) -> dict[Span, str | None]:
    """The key for a mention of each speaker, whose name need not be in the text."""
    document = request.document_for_model()
    return {
        mention[:2]: known.bearer_of(turn.speaker)
        for turn in turns_of(document)
        if (mention := prediction.speakers.get(document.word_range(turn.content)))
    }


def _places_of_names(request: Request, reader: UseReader, known: KnownNames) -> Iterator[Span]:
    yield from request.given_spans
    if request.mentions is None:
        found = known.found_in(reader.wording, reader.language)
        yield from map(request.prose.in_place.character_span, filter(request.prose.may_be_mention, found))


def _keys_of_clusters(mentions: list[_Mention], known: KnownNames) -> dict[int | None, str]:
    """Whom each of the model's clusters names most, or else a person whose first name it has."""
    uses: dict[int | None, Counter[str]] = defaultdict(Counter)
    for mention in mentions:
        if mention.key and mention.cluster is not None:
            uses[mention.cluster][mention.key] += 1
    keys = {cluster: own.most_common(1)[0][0] for cluster, own in uses.items()}
    people = {keys.get(each.cluster, each.cluster) for each in mentions if each.is_personal}
    bearers = {name: known.with_first_name(name) for name in {each.lone_name for each in mentions} if name}
    # A cluster with a fuller name of its own is someone else.
    others = {each.cluster for each in mentions if each.has_full_name}
    for mention in mentions:
        candidates = bearers.get(mention.lone_name or "", [])
        if len(candidates) == 1 and mention.cluster not in others and people & {mention.cluster, *candidates}:
            keys.setdefault(mention.cluster, candidates[0])
    return keys


def _grouped(mentions: list[_Mention], keys: dict[int | None, str], query: Span | None) -> dict[Label, list[_Mention]]:
    """Where a cluster names several known entities, its other mentions go with the one that was named last."""
    latest = {each.cluster: each.key for each in reversed(mentions) if each.key}
    clusters: dict[Label, list[_Mention]] = defaultdict(list)
    for mention in mentions:
        if mention.key:
            latest[mention.cluster] = mention.key
        clusters[latest.get(mention.cluster) or keys.get(mention.cluster) or mention.cluster or 0].append(mention)
    return {label: own for label, own in clusters.items() if not query or any(each.span == query for each in own)}
