import io
import sys

import numpy as np
import pytest
from transformers import pipeline

from anaphor import AnaphorError
from anaphor.cli import main
from anaphor.pipelines.entities.books import BookReader
from anaphor.pipelines.entities.results import spans_of
from anaphor.pipelines.runtimes.steps.links import LinkScores
from anaphor.pipelines.runtimes.steps.span import FindMentions, ScoreLinks
from anaphor.pipelines.runtimes.torch_runtime import TorchRuntime
from tests.results import assert_well_formed, phrases

STORY = "Marta met Ravi. She lost her key. He didn’t find his boat. "
OTHER = "Omar met Lena. Later Lena thanked him. The rain went on. "
BOOK = STORY + OTHER * 150 + STORY


@pytest.fixture(scope="module")
def coref(toy_model):
    return pipeline("coreference", model=str(toy_model), device="cpu", model_kwargs={"words_per_part": 512})


def cluster_at(result, offset):
    return next(cluster for cluster in spans_of(result) if any(start == offset for start, _ in cluster))


def test_named_characters_rejoin_their_clusters_after_a_long_absence():
    shipped = pipeline("coreference", device="cpu", model_kwargs={"words_per_part": 512})
    story = "Ingrid Moe kept bees. She sold her honey to Paulo, and he paid her well. Paulo liked it.\n\n"
    text = story + "The council met on Monday, and it raised a tax. The town disliked the tax.\n\n" * 70 + story
    result = shipped(text)
    assert_well_formed(result, text)
    ingrid, paulo = ({start for start, _ in cluster_at(result, text.index(name))} for name in ("Ingrid Moe", "Paulo"))
    assert {text.rindex("Ingrid Moe"), text.rindex("She")} <= ingrid
    assert text.rindex("Paulo") in paulo - ingrid


def test_one_who_returns_is_taken_out_of_a_strangers_cluster():
    reader = BookReader(None, None, "custom", link_bias=0.0, words_per_part=512)
    reader.recent_entities, reader.clusters = [1], [[((0, 0), 1.0)], [((9, 9), 1.0)]]
    reader.names.add(0, [77])
    # After the stranger come two other names for them, the one who returns, and a pronoun for each.
    names, antecedents = [5, 6, 77, 0, 0], [0, 0, 1, 2, 3, 2]
    links = LinkScores(np.array(antecedents)[:, None], np.ones((6, 1)))
    groups = reader._split_off_returning_entities([0] * 6, names, links)
    assert reader._assign_entities(groups, names) == [1, 1, 0, 0, 1]


def test_links_cross_the_cuts_between_parts(coref):
    text = "Marta met Ravi. " + "She lost her key. " * 300
    assert max(map(len, phrases(coref(text)))) == 601


def test_the_memory_stays_within_its_size(coref):
    steps = []

    class Recording(TorchRuntime):
        def run(self, step):
            steps.append(step)
            return super().run(step)

    assert_well_formed(coref(BOOK, runtime=Recording(coref.model)), BOOK)
    words = [len(step.batch.sentences) for step in steps if isinstance(step, FindMentions)]
    assert len(words) == 5 and max(words) <= 512
    assert [step.settled for step in steps if isinstance(step, ScoreLinks)] == [0, 128, 128, 128, 128]


def test_a_book_in_a_batch_changes_no_result(coref):
    texts = [STORY, BOOK, BOOK, OTHER]
    assert list(map(spans_of, coref(texts))) == [spans_of(coref(text)) for text in texts]


def test_given_mentions_all_come_back_though_one_lies_across_a_cut(coref):
    mentions = [(0, 5), (100, 3000), (len(BOOK) - len(STORY), len(BOOK) - len(STORY) + 5)]
    found = spans_of(coref({"text": BOOK, "mentions": mentions}, singletons=True))
    assert sorted(span for cluster in found for span in cluster) == mentions
    assert coref({"text": BOOK, "mentions": [[0, 5]]})["clusters"] == []


def test_a_query_gives_its_cluster(coref):
    assert spans_of(coref({"text": BOOK, "query": [0, 5]})) == [cluster_at(coref(BOOK), 0)]


@pytest.mark.parametrize("text", ["rain " * 2000, "雨" * 2000, ". " * 2000], ids=["one word", "no spaces", "stops"])
def test_a_book_without_sentences_or_mentions(coref, text):
    assert_well_formed(coref(text, singletons=True), text)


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
    assert "book.txt: it has 59 characters" in capsys.readouterr().err
