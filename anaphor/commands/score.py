"""`anaphor score`: scores a response file against a key."""

import json
from argparse import Namespace

from ..pipelines.command_line import report
from ..training.metrics import format_scores, score_clusters, score_files
from ..training.metrics.files import read_clusters, singleton_mismatch


def score(arguments: Namespace) -> None:
    mismatch = None
    if arguments.match == "head":
        scores = score_files(arguments.key, arguments.response, match="head", encoding=arguments.encoding)
    else:
        singletons = not arguments.no_singletons
        keys, responses = read_clusters(arguments.key, arguments.response, singletons, arguments.encoding)
        scores = score_clusters(keys, responses, singletons=singletons)
        mismatch = singleton_mismatch(keys, responses) if singletons else None
    print(json.dumps(scores) if arguments.json else format_scores(scores))
    if mismatch:
        report("note", mismatch)
