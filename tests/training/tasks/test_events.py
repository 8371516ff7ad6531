import re
from collections import Counter

import numpy as np
import pytest
from transformers import AutoTokenizer

from anaphor import AnaphorError, EventCorefConfig
from anaphor.pipelines.features.events import EventFeaturizer
from anaphor.training.corpora.event_records import read_event_record
from anaphor.training.corpora.written_events import read_collections
from anaphor.training.recipe import Recipe
from anaphor.training.tasks.events.arguments import with_arguments
from anaphor.training.tasks.events.compatibility import compatible_pairs, with_clues_hidden
from anaphor.training.tasks.events.examples import example_of, in_parts
from anaphor.training.tasks.events.swapping import ArgumentSwapper
from anaphor.training.tasks.events.task import EventTask
from tests import toy
from tests.training import runs


def parsed(*sentences):
    """A word is `form/head/label`, counted within its sentence, and then `/event` or an entity's kind."""
    record = {"sentences": [], "parse": [], "events": [], "entities": []}
    start = 0
    for sentence in sentences:
        first, words = len(record["parse"]), [word.split("/") for word in sentence.split()]
        record["sentences"].append([word[0] for word in words])
        for form, head, label, *mark in words:
            record["parse"].append([first + int(head), label])
            for kind in mark:
                record["events" if kind == "event" else "entities"].append(
                    {"start": start, "end": start + len(form), "kind": kind}
                )
            start += len(form) + 1
    return with_arguments(read_event_record(record))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "Ravi/1/nsubj/participant sold/1/ROOT/event maps/1/dobj/participant in/1/prep Lima/3/pobj/location",
            ["arg0 Ravi, arg1 maps, location Lima"],
        ),
        (
            "Maps/2/nsubjpass/participant were/2/aux sold/2/ROOT/event by/2/agent Ravi/3/pobj/participant",
            ["arg1 Maps, arg0 Ravi"],
        ),
        (
            "Ravi/3/nsubj/participant and/0/cc Lena/0/conj/participant tried/3/ROOT/event leaving/3/xcomp/event",
            ["arg0 Ravi, arg0 Lena"] * 2,
        ),
        (
            "Ravi/1/nsubj/participant said/1/ROOT/event Monday/1/npadvmod/time "
            "Lena/4/nsubj/participant won/1/ccomp/event",
            ["arg0 Ravi, time Monday", "arg0 Lena"],
        ),
    ],
)
def test_arguments_follow_from_a_parse(sentence, expected):
    marked = parsed(sentence)
    found = [[f"{role} {marked.text[slice(*span)]}" for role, span in each.arguments] for each in marked.events]
    assert list(map(", ".join, found)) == expected


def test_compatibility_is_labelled_by_clues_that_are_then_hidden(tiny_encoder):
    featurizer = EventFeaturizer(AutoTokenizer.from_pretrained(tiny_encoder()), EventCorefConfig())

    def example(*sentences):
        marked = parsed(*sentences)
        return example_of(marked, [0] * len(marked.events), [0] * len(marked.entities), featurizer)

    def dated(day):
        return f"Ravi/1/nsubj/participant won/1/ROOT/event {day}/1/npadvmod/time"

    again = "Ravi/1/nsubj/participant wins/1/ROOT/event gladly/1/advmod"
    pairs = compatible_pairs([example(dated("Monday"), again), example(dated("Friday")), example(dated("Monday"))])
    assert {tuple(pair): int(pairs[tuple(pair)]) for pair in (pairs >= 0).nonzero().tolist()} == {
        (1, 0): 1,
        (2, 0): 0,
        (3, 2): 0,
    }

    first, second = (
        featurizer.collate([with_clues_hidden(example(dated(day)), featurizer).excerpt])
        for day in ("Monday", "Wednesday")
    )
    np.testing.assert_equal(vars(first), vars(second))


def test_a_look_alike_differs_in_one_detail_and_is_a_new_event(tiny_encoder, save):
    featurizer = EventFeaturizer(AutoTokenizer.from_pretrained(tiny_encoder()), EventCorefConfig())
    lines = [
        "Then [e1 Ana Lind] [1 sued|e1 > e2 t1] [e2 Bo] [t1 on Monday].",
        "So [e3 Cy] [2 won|e3 > p1 t2] [p1 in New York] [t2 on Friday].",
        "It [3 sank|p2] [p2 off Oslo].",
    ]
    (documents,) = read_collections(save("a.txt", "\n".join(lines)))
    examples = [example_of(each, [n], [0] * len(each.entities), featurizer) for n, each in enumerate(documents, 1)]

    def told(example):
        words = example.excerpt.words.spellings
        marks = sorted([*example.triggers[:, :2].tolist(), *example.entities[:, :2].tolist()])
        return "/".join(" ".join(words[first : last + 1]) for first, last in marks)

    made = list(ArgumentSwapper(examples, featurizer, 9).collections(60, np.random.default_rng(0)))
    assert {told(each) for _, *true in made for each in true} == set(map(told, examples))
    assert sorted(first.triggers[0, 2] for first, *_ in made) == list(range(9, 9 + len(made)))
    assert {told(first) for first, *_ in made} == {
        *(f"{names}/on Monday" for names in ("Cy/sued/Bo", "Ana Lind/sued/Cy", "Bo/sued/Ana Lind")),
        *(f"{name}/won/in New York/on Friday" for name in ("Ana Lind", "Bo")),
        "Ana Lind/sued/Bo/on Friday",
        "Cy/won/in New York/on Monday",
        "Cy/won/in Oslo/on Friday",
        "sank/off New York",
    }


def test_a_run_starts_warm_pretrains_and_says_that_its_arguments_are_model_labelled(train_events, toy_events, tmp_path):
    options = ["--warm-start", toy_events, "--freeze", "encoder", "--set", "config.pair_scorer=interaction"]
    assert train_events(tmp_path, *options, "--max-examples", 2, "--stages", "[{compatibility: true}, {}]") == 0
    changed = runs.differing(
        *({k: v for k, v in runs.weights(each).items() if k.startswith("encoder.")} for each in (tmp_path, toy_events))
    )
    card = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert not changed and "arguments model-labelled" in card and re.search(r"trigger F1 \| 100", card)


def test_triggers_alone_can_be_learned_and_new_types_are_refused(train, toy_events, tmp_path, capsys):
    (tmp_path / "a.tsv").write_text("Ravi\tO\nwaved\tEVENT\n", encoding="utf-8")
    (tmp_path / "b.tsv").write_text("Lena\tO\nwaved\tEVENT\n", encoding="utf-8")
    assert (
        train(tmp_path / "tags", "--task", "events", "--train-file", tmp_path, "--lora-rank", 2, "--weights", "adapter")
        == 0
    )
    record = {"text": "It sank", "events": [{"start": 3, "end": 7, "type": "wreck"}]}
    assert (
        train(
            tmp_path / "out",
            "--model",
            toy_events,
            "--train-file",
            toy.write_records(tmp_path / "c.jsonl", [record] * 2),
        )
        == 1
    )
    assert "does not know the event type 'wreck'" in capsys.readouterr().err


def test_repeats_say_how_often_an_epoch_reads_each_corpus(tiny_encoder, tmp_path):
    names = ["a.jsonl", "b.jsonl", "c.jsonl"]
    files = [str(toy.write_records(tmp_path / name, map(toy.report, range(4)))) for name in names]
    settings = {"task": "events", "encoder": str(tiny_encoder()), "train": files, "dev": files[0]}

    def epoch(repeats):
        recipe = Recipe.model_validate(settings | {"repeats": repeats})
        task = EventTask(recipe, None, "utf-8")
        task.build_model()
        return [each.pieces for each in task.examples(recipe.plan()[0], np.random.default_rng(0))]

    steps = epoch({"a.jsonl": 3, "b.jsonl": 0})
    assert Counter(example.corpus for step in steps for example in step) == {"a.jsonl": 12, "c.jsonl": 4}
    assert all(len(set(map(id, step))) == len(step) for step in steps)
    with pytest.raises(AnaphorError, match="without any text"):
        epoch(dict.fromkeys(names, 0))
    with pytest.raises(AnaphorError, match="corpus to repeat"):
        epoch({"ecbplus": 2})


def test_a_long_document_is_trained_in_parts_that_miss_nothing():
    marked = parsed(*["Ravi/1/nsubj/participant won/1/ROOT/event"] * 2000)
    assert [len(part.annotated) for part in in_parts(marked)] == [750, 750, 500]
    assert marked.events[-1].arguments == [("arg0", (len(marked.text) - 8, len(marked.text) - 4))]


def test_an_event_model_takes_its_language_from_its_data(toy_events):
    assert EventCorefConfig.from_pretrained(toy_events).languages == ["en"]
