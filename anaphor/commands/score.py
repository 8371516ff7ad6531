"""`anaphor score`: scores a response file against a key."""

import json
from argparse import Namespace

from ..pipelines.command_line import report
from ..training.metrics import format_scores, score_clusters
from ..training.metrics.files import read_clusters, singleton_mismatch


def score(arguments: Namespace) -> None:
    singletons = not arguments.no_singletons
    keys, responses = read_clusters(arguments.key, arguments.response, singletons, arguments.encoding)
    scores = score_clusters(keys, responses, singletons=singletons)
    print(json.dumps(scores) if arguments.json else format_scores(scores))
    if singletons and (mismatch := singleton_mismatch(keys, responses)):
        report("note", mismatch)
