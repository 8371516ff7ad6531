"""The card of a checkpoint that no training run has described. Remote code carries those of its family."""

from ..pipelines.saving.requirements import INSTALL_COMMAND
from .uses import use_of


def plain_card(class_name: str) -> str:
    use = use_of(class_name)
    return f"""---
library_name: transformers
pipeline_tag: {use.pipeline_tag}
tags:
- anaphor
- {use.tag}
---

# {use.kind}

Made with anaphor. No scores were recorded for these weights.

It needs only `{INSTALL_COMMAND}`.

{use.snippet}
"""
