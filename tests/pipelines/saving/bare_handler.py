"""Loads each folder's handler as Inference Endpoints do, and prints its answers as JSON.

python bare_handler.py '{"FOLDER": [REQUEST, ...], ...}'
"""

import json
import runpy
import sys
from importlib.util import find_spec


def answer(handler, request):
    try:
        return handler(request)
    except ValueError as error:
        return str(error)


if __name__ == "__main__":
    assert not find_spec("anaphor")
    answers = {}
    for folder, requests in json.loads(sys.argv[1]).items():
        handler = runpy.run_path(f"{folder}/handler.py")["EndpointHandler"](folder)
        answers[folder] = [answer(handler, request) for request in requests]
    print(json.dumps(answers))
