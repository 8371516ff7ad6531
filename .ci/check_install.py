"""Runs the main job from an installed anaphor, and again from its checkpoint in a Python that lacks anaphor.

Start it outside the checkout: python check_install.py BARE_PYTHON
"""

import json
import subprocess
import sys
from pathlib import Path

import anaphor

CHECKOUT = Path(__file__).resolve().parent.parent
TEXT = "Marta lost her key. She looked for it everywhere."


def printed_by(*command):
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


assert CHECKOUT not in Path(anaphor.__file__).resolve().parents, "anaphor was imported from the checkout"
for options in [], ["--runtime", "torch"]:  # torch comes last: only its scores equal those of the bare Python
    result = printed_by(Path(sys.executable).with_name("anaphor"), "predict", "--text", TEXT, *options)
    phrases = [[mention["text"] for mention in cluster["mentions"]] for cluster in result["clusters"]]
    assert phrases == [["Marta", "her", "She"], ["her key", "it"]], phrases
script = CHECKOUT / "tests" / "pipelines" / "saving" / "bare_load.py"
bare = printed_by(sys.argv[1], script, anaphor.checkpoint("span-small-en"), "saved-again", TEXT)
assert list(bare["results"].values()) == [[result]] * 3, bare
print(phrases)
