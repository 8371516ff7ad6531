"""Runs the main job from an installed anaphor, and again from its checkpoint in a Python that lacks anaphor, and from
its export in one that lacks torch.

Start it outside the checkout: python check_install.py BARE_PYTHON
"""

import json
import subprocess
import sys
import venv
from pathlib import Path

import anaphor

CHECKOUT = Path(__file__).resolve().parent.parent
TEXT = "Marta lost her key. She looked for it everywhere."


def printed_by(*command):
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


assert CHECKOUT not in Path(anaphor.__file__).resolve().parents, "anaphor was imported from the checkout"
results = []
for options in [], ["--runtime", "torch"]:  # torch comes last: only its scores equal those of the bare Python
    result = printed_by(Path(sys.executable).with_name("anaphor"), "predict", "--text", TEXT, *options)
    results.append(result)
    phrases = [[mention["text"] for mention in cluster["mentions"]] for cluster in result["clusters"]]
    assert phrases == [["Marta", "her", "She"], ["her key", "it"]], phrases
script = CHECKOUT / "tests" / "pipelines" / "saving" / "bare_load.py"
bare = printed_by(sys.argv[1], script, anaphor.checkpoint("span-small-en"), "saved-again", TEXT)
assert list(bare["results"].values()) == [[result]] * 3, bare

# An exported model, where all that can be imported is our code and what the folder lists.
subprocess.run([Path(sys.executable).with_name("anaphor"), "export", "exported"], check=True)
venv.create("small")
small_python = Path("small", "bin", "python")
pip = [sys.executable, "-m", "pip", "--python", small_python]
subprocess.run([*pip, "install", "-q", "-r", "exported/requirements.txt"], check=True)
Path("anaphor").symlink_to(Path(anaphor.__file__).parent)
code = f"import anaphor, json; print(json.dumps(anaphor.ExportedPipeline('exported')({TEXT!r})))"
assert printed_by(small_python, "-c", code) == results[0]
print(phrases)
