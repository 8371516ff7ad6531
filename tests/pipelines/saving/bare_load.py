"""Loads a checkpoint where anaphor is not installed, saves it again, and prints what each form finds as JSON.

    python bare_load.py CHECKPOINT SCRATCH_FOLDER TEXT... [--revision BRANCH] [--push REPO_ID]

It fails if anaphor can be imported, or if the forms disagree, or if a damaged copy is not refused.
"""

import json
import shutil
import sys
from argparse import ArgumentParser
from importlib.util import find_spec
from pathlib import Path

from transformers import AutoConfig, AutoModel, pipeline


def check_refusal(folder, copy, file_name):
    (shutil.copytree(folder, copy) / file_name).write_bytes(b"half")
    try:
        pipeline("coreference", model=str(copy), device="cpu", trust_remote_code=True)
    except ValueError as error:
        if "cut short" in str(error) and "\n" not in str(error):
            return
    sys.exit(f"a damaged {file_name} was not refused in one line")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", help="a folder or a repo id")
    parser.add_argument("scratch", type=Path, help="gets the second saves, in model/ and pipeline/")
    parser.add_argument("texts", nargs="+")
    parser.add_argument("--revision")
    parser.add_argument("--push", metavar="REPO_ID", help="also push the pipeline")
    arguments = parser.parse_args()
    if find_spec("anaphor"):
        sys.exit("anaphor can be imported here")

    options = {"revision": arguments.revision, "trust_remote_code": True}
    config = AutoConfig.from_pretrained(arguments.checkpoint, **options)
    model = AutoModel.from_pretrained(arguments.checkpoint, **options)
    coref = pipeline("coreference", model=arguments.checkpoint, device="cpu", **options)
    repr(coref.model.config)  # must still work after `pipeline()` has rewritten `custom_pipelines`
    results = {"loaded": coref(arguments.texts)}
    for name, saveable, task in [("model", model, "coreference"), ("pipeline", coref, "coreference-resolution")]:
        saveable.save_pretrained(arguments.scratch / name)
        again = pipeline(task, model=str(arguments.scratch / name), device="cpu", trust_remote_code=True)
        results[f"{name} saved again"] = again(arguments.texts)
    check_refusal(arguments.scratch / "model", arguments.scratch / "damaged", "model.safetensors")
    if arguments.push:
        coref.push_to_hub(arguments.push)

    classes = [f"{type(each).__module__}.{type(each).__name__}" for each in (config, model, coref)]
    print(json.dumps({"classes": classes, "results": results}))
    if any(result != results["loaded"] for result in results.values()):
        sys.exit("a second save changed the results")


if __name__ == "__main__":
    main()
