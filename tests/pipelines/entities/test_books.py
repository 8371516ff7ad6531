import io
import sys

import numpy as np
import pytest
from transformers import pipeline

from anaphor import AnaphorError
from anaphor.cli import main
from anaphor.pipelines.entities.books import _faded
from anaphor.pipelines.entities.memory.names import NameIndex
from anaphor.pipelines.entities.results import spans_of
from anaphor.pipelines.runtimes.steps.links import LinkScores
from anaphor.pipelines.runtimes.steps.span import FindMentions, ScoreLinks
from anaphor.pipelines.runtimes.table import RUNTIMES
from anaphor.pipelines.runtimes.torch_runtime import TorchRuntime
from tests.results import assert_well_formed, phrases

STORY = "Ingrid Moe kept bees. She sold her honey to Paulo, and he paid her well. Paulo liked honey.\n\n"
OTHER = "The council met on Monday, and it raised a tax. The town disliked the tax.\n\n"
BOOK = STORY + OTHER * 70 + STORY  # three parts, and the middle one has neither of the two people
INGRID = ["Ingrid Moe", "She", "her", "her"]
PAULO = ["Paulo", "he", "Paulo"]


@pytest.fixture(scope="module")
def coref():
    return pipeline("coreference", device="cpu", model_kwargs={"words_per_part": 512})


def people_in(result):
    return [cluster for cluster in phrases(result) if cluster[0] in ("Ingrid Moe", "Paulo")]


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_named_characters_rejoin_their_clusters_after_a_long_absence(coref, runtime):
    result = coref(BOOK, runtime=runtime)
    assert_well_formed(result, BOOK)
    assert people_in(result) == [INGRID * 2, PAULO * 2]


def test_without_the_memory_of_names_they_would_not(coref, monkeypatch):
    monkeypatch.setattr(NameIndex, "bearer", lambda *_: None)
    monkeypatch.setattr(NameIndex, "entities", lambda _: [])
    assert INGRID * 2 not in people_in(coref(BOOK))


def test_pronouns_are_replaced_in_the_last_part_as_in_the_first(coref):
    first, *_, last = coref(BOOK, resolve=True)["resolved_text"].strip().split("\n\n")
    assert first == last
    assert first.startswith("Ingrid Moe kept bees. Ingrid Moe sold Ingrid Moe's honey to Paulo, and Paulo paid")


def test_another_decoder_reads_a_book_too():
    settings = {"words_per_part": 512, "cluster_decoder": "best_antecedent"}
    assert people_in(pipeline("coreference", device="cpu", model_kwargs=settings)(BOOK)) == [INGRID * 2, PAULO * 2]


def test_links_cross_the_cuts_between_parts(coref):
    result = coref("Marta met Ravi. He waved. " + "She lost her key. " * 220)
    assert [cluster for cluster in phrases(result) if cluster[0] in ("Marta", "Ravi")] == [
        ["Marta", *["She", "her"] * 220],
        ["Ravi", "He"],
    ]


def test_the_memory_stays_within_its_size(coref):
    steps = []

    class Recording(TorchRuntime):
        def run(self, step):
            steps.append(step)
            return super().run(step)

    assert_well_formed(coref(BOOK, runtime=Recording(coref.model)), BOOK)
    words = [len(step.batch.sentences) for step in steps if isinstance(step, FindMentions)]
    assert len(words) == 3 and max(words) <= 512
    assert [step.settled for step in steps if isinstance(step, ScoreLinks)] == [0, 128, 128]


def test_a_book_in_a_batch_changes_no_result(coref):
    texts = [STORY, BOOK, BOOK, STORY]
    results = coref(texts)
    assert list(map(spans_of, results)) == [spans_of(coref(text)) for text in texts]
    assert [people_in(result)[0] for result in results] == [INGRID, INGRID * 2, INGRID * 2, INGRID]


def test_given_mentions_all_come_back_though_one_lies_across_a_cut(coref):
    last_story = len(BOOK) - len(STORY)
    first_name, long_one, last_name = (0, 10), (len(STORY), 3000), (last_story, last_story + 10)
    her = (BOOK.index("She"), BOOK.index("She") + 3)
    found = coref({"text": BOOK, "mentions": [first_name, her, long_one, last_name]}, singletons=True)
    assert spans_of(found) == [[first_name, her, last_name], [long_one]]
    assert coref({"text": BOOK, "mentions": [first_name]})["clusters"] == []


def test_a_query_in_the_last_part_gives_its_cluster_in_all(coref):
    start = BOOK.rindex("he paid")
    assert phrases(coref({"text": BOOK, "query": [start, start + 2]})) == [PAULO * 2]


@pytest.mark.parametrize("filler", ["rain " * 1100, "雨" * 1100, ". " * 1100], ids=["one word", "no spaces", "stops"])
def test_parts_without_sentences_or_mentions_lose_no_one(coref, filler):
    text = f"{STORY}{filler}\n\n{STORY}"
    result = coref(text, singletons=True, language="en")
    assert_well_formed(result, text)
    assert people_in(result) == [INGRID * 2, PAULO * 2]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_shows_progress(coref, monkeypatch, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    coref(STORY)
    assert stream.getvalue() == ""
    coref(BOOK)
    assert ("word/s" in stream.getvalue()) == is_terminal == bool(stream.getvalue())


def test_a_document_past_the_limit_is_refused_before_it_is_read(coref, monkeypatch, tmp_path, capsys):
    assert coref(STORY, max_characters=len(STORY))["clusters"]
    monkeypatch.delattr("anaphor.Document.from_text")
    for document in ["x " * 10_000_001, {"text": "x " * 10_000_001}]:
        with pytest.raises(AnaphorError, match=r"document 0: it has 20,000,002 characters.*max_characters"):
            coref(document)
    with pytest.raises(AnaphorError, match="the limit is 3"):
        coref({"sentences": [["Marta"]]}, max_characters=3)
    (tmp_path / "book.txt").write_text(STORY, encoding="utf-8")
    assert main(["predict", str(tmp_path / "book.txt"), "--max-characters", "9"]) == 1
    assert "book.txt: it has 93 characters" in capsys.readouterr().err


def test_the_narrators_of_two_works_are_two(coref):
    first = "I sold my honey to Paulo at the market.\n\n" * 110
    second = "I mended my nets with Ingrid on the quay.\n\n" * 110
    narrators = [cluster for cluster in phrases(coref(first + second)) if "I" in cluster]
    assert narrators == [["I", "my"] * 110] * 2


def test_far_links_fade_but_not_a_narrators():
    first_words = np.array([0, 500, 3000, 3001])
    links = LinkScores(np.zeros((4, 1), int), np.full((4, 1), 3.0))
    faded = _faded(links, first_words, is_narrator=np.arange(3002) == 3001)
    assert (faded.scores[1:, 0] > 0).tolist() == [True, False, True]
