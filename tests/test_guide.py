"""Runs docs/fine-tuning.md, with the toy model in place of the shipped one."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

from huggingface_hub import ModelCard

from anaphor.cli import main
from tests import bare

GUIDE = Path(__file__).parent.parent / "docs" / "fine-tuning.md"


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", GUIDE.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def test_the_guide_leads_from_annotations_to_a_colleague(hub, toy_model, toy_recipe, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    (example,) = blocks("json")
    record = json.loads(example)
    mentions = [[record["text"][start:end] for start, end in cluster] for cluster in record["clusters"]]
    assert mentions == [["Marta", "her", "She"], ["her key", "it"]]
    stories = (toy_recipe.parent / "train.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
    Path("train.jsonl").write_text("".join([example, *stories[:4]]), encoding="utf-8")
    shutil.copy(toy_recipe.parent / "dev.jsonl", tmp_path)

    for line in "".join(blocks("sh")).replace("\\\n", "").splitlines():
        words = [str(toy_model) if word == "span-small-en" else word for word in shlex.split(line)]
        if words[0] == "anaphor":  # in this process, to save its imports
            assert main(words[1:]) == 0, line
        else:
            done = subprocess.run(words, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr

    repo = hub.repos["marta/my-coref"]
    card = ModelCard(repo.files()["README.md"].decode())
    assert repo.private and card.data.license == "cc-by-sa-4.0"
    assert "| train.jsonl | custom | 5 |" in card.text and str(tmp_path.parent) not in str(card)
    assert repo.files()["model.safetensors"] != (toy_model / "model.safetensors").read_bytes()
    assert f"{card.data.eval_results[0].metric_value:.1f}" in capsys.readouterr().out

    (tmp_path / "site").mkdir()
    printed = bare.run_python(tmp_path / "site", "-c", "".join(blocks("python")), cwd=tmp_path)
    assert printed.splitlines()[0] == "['Marta', 'She', 'her']"
