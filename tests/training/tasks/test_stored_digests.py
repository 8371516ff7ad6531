"""A stopped run resumes only if its data has the digest that it stored, which covers what was held out.

The values come from the code that first stored them. Never change them.
"""

import pytest

from anaphor.training.recipe import load_recipe
from anaphor.training.tasks.registry import TASKS
from tests import toy

FILES = {
    "stories.jsonl": [toy.story(seed) for seed in [*range(21), 3, 20]],  # two come twice
    "texts.jsonl": [{"text": f"Marta met number {number}."} for number in range(600)],
    "reports.jsonl": [toy.report(seed) for seed in range(32)],
    "facts.jsonl": [toy.fact_story(seed) for seed in [*range(21), 3, 20]],
    "choices.json": [[toy.choice_question(seed) for seed in range(25)]],
    "who.json": [toy.questions(range(200, 223))],
}
SETTINGS = {
    "span": {"train": "stories.jsonl"},
    "span with a teacher": {"teacher": "span-small-en", "unlabelled": "texts.jsonl"},
    "corefqa": {"train": "stories.jsonl", "questions": "who.json"},
    "events": {"train": "reports.jsonl"},
    "erica-pretraining": {"train": "facts.jsonl"},
    "document-relations": {"train": "facts.jsonl"},
    "sentence-relations": {"train": "facts.jsonl"},
    "multiple-choice": {"train": "choices.json"},
    "extractive-qa": {"train": "who.json"},
}
# Of the data, and of what `exclude` takes from it.
DIGESTS = {
    "span": ("bfdcf77cbed507b7", "2d8cb0299071887f"),
    "span with a teacher": ("eb7d0b1cd593f7b6", "4f53cda18c2baa0c"),
    "corefqa": ("3a96f60e6be2d842", "2d8cb0299071887f"),
    "events": ("d9e5654dc3b9bb60", "4f53cda18c2baa0c"),
    "erica-pretraining": ("9fed82da87712030", "4f53cda18c2baa0c"),
    "document-relations": ("06ac0f0e524a54a8", "886dfbe79b38b6e1"),
    "sentence-relations": ("06ac0f0e524a54a8", "886dfbe79b38b6e1"),
    "multiple-choice": ("eff1875e963a4229", "28a75feec74bb887"),
    "extractive-qa": ("579e16ff0bb20e48", "4f53cda18c2baa0c"),
}


@pytest.mark.parametrize("case", SETTINGS)
def test_the_digests_are_as_stored(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, records in FILES.items():
        toy.write_records(tmp_path / name, records)
    texts = [toy.story(20)["text"], toy.story(4)["text"], toy.fact_story(3)["text"]]
    toy.write_records(tmp_path / "scored.jsonl", [{"text": text} for text in texts])
    name = case.split()[0]
    excluded = {"exclude": "scored.jsonl"} if name != "erica-pretraining" else {}  # it would need labels
    task = TASKS[name](load_recipe("from-encoder", SETTINGS[case] | excluded), None, "utf-8")
    data_digest = task.data_digest()
    task.drop_excluded()
    assert (data_digest[:16], task.exclusion.digest()[:16]) == DIGESTS[case]
