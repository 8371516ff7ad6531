"""The parts of a model card that saving and pushing must keep true: its usage snippet and its scores."""

import json
import re

USAGE = """```python
from transformers import pipeline

model = "PATH_OR_REPO_ID"
coref = pipeline("coreference", model=model, trust_remote_code=True)
print(coref("Marta lost her key. She looked for it everywhere."))
```"""
PLAIN_CARD = f"""---
library_name: transformers
tags:
- anaphor
- coreference-resolution
---

# A coreference model

Made with anaphor. No scores were recorded for these weights.

{USAGE}
"""

_SNIPPET = re.compile(
    r'^model = ".*"(?P<call>\r?\n\w+ = pipeline\("[\w-]+", model=model)(, revision="(\\.|[^"])*")?', re.MULTILINE
)
# Patterns, not a parser, so that the rest of a card that its owner has edited stays as it is.
_METADATA_SCORES = re.compile(r"^model-index:\r?\n(?:(?:- |  ).*\n)+", re.MULTILINE)
_SCORES_SECTION = re.compile(r"^## Scores\r?\n.*?(?=^#{1,2} |\Z)", re.MULTILINE | re.DOTALL)
_NO_SCORES = "## Scores\n\nNone: the weights have changed since the training run that this card describes.\n\n"


def card_for(card: str, repo_id: str, revision: str | None = None) -> str:
    """The card, with its usage snippet loading from a repo."""
    argument = f", revision={json.dumps(revision)}" if revision else ""
    return _SNIPPET.sub(lambda found: f'model = "{repo_id}"{found["call"]}{argument}', card)


def scores_in(card: str) -> list[str]:
    return _METADATA_SCORES.findall(card) + _SCORES_SECTION.findall(card)


def without_scores(card: str) -> str:
    """The licence and the credits stay, as they bind derived weights too."""
    return _SCORES_SECTION.sub(_NO_SCORES, _METADATA_SCORES.sub("", card))
