"""The parts of a model card that saving and pushing must keep true: its usage snippet and its scores."""

import json
import re

_SNIPPET = re.compile(
    r'^model = ".*"(?P<calls>(\r?\n\w+ = (pipeline\("[\w-]+", model=|Auto\w+\.from_pretrained\()model\b.*)+)',
    re.MULTILINE,
)
_MODEL_ARGUMENT = re.compile(r'(?P<model>(model=|from_pretrained\()model)(, revision="(\\.|[^"])*")?')
# Patterns, not a parser, so that the rest of a card that its owner has edited stays as it is.
_METADATA_SCORES = re.compile(r"^model-index:\r?\n(?:(?:- |  ).*\n)+", re.MULTILINE)
_SCORES_SECTION = re.compile(r"^## Scores\r?\n.*?(?=^#{1,2} |\Z)", re.MULTILINE | re.DOTALL)
_NO_SCORES = "## Scores\n\nNone: the weights have changed since the training run that this card describes.\n\n"


def card_for(card: str, repo_id: str, revision: str | None = None) -> str:
    """The card, with its usage snippet loading from a repo."""
    argument = f", revision={json.dumps(revision)}" if revision else ""

    def loading(snippet: re.Match[str]) -> str:
        return f'model = "{repo_id}"' + _MODEL_ARGUMENT.sub(lambda call: call["model"] + argument, snippet["calls"])

    return _SNIPPET.sub(loading, card)


def scores_in(card: str) -> list[str]:
    return _METADATA_SCORES.findall(card) + _SCORES_SECTION.findall(card)


def without_scores(card: str) -> str:
    """The licence and the credits stay, as they bind derived weights too."""
    return _SCORES_SECTION.sub(_NO_SCORES, _METADATA_SCORES.sub("", card))
