from collections import Counter

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from transformers import pipeline

from anaphor import AnaphorError, Document
from anaphor.modeling.batch import GoldMentions
from anaphor.modeling.corefqa.doubts import find_doubts
from anaphor.modeling.corefqa.excerpts import FOLLOWS_GAP, IS_RIVAL, ExcerptPacker
from anaphor.pipelines.features.queries import QueryFeaturizer
from anaphor.pipelines.runtimes.tensors import as_tensors
from tests import toy

FIRST_PASS = {"first_pass": True, "max_query_tokens": 6, "max_excerpt_tokens": 28}
EAGER = {"least_doubt": 0.0, "queries_per_word": 1.0}
RAIN = " rain" * 24
# Each sentence fills a window. The second has no mention, so a first pass cannot hear what it says.
RIDDLES = [f"Marta met Lena{RAIN}. The{RAIN} {thing}. She lost{RAIN}." for thing in ("key", "map")]
RIDDLE_MENTIONS = torch.tensor([[0, 0], [2, 2], [55, 55]])


@pytest.fixture
def asking(untrained, tokenizer):
    """Gives a model, and what makes its batches."""

    def build(**settings):
        torch.manual_seed(0)
        model = untrained(**FIRST_PASS | settings)
        featurizer = QueryFeaturizer.of_model(tokenizer, model.config)
        encode = featurizer.encode
        return model, lambda *texts: as_tensors(featurizer.collate([encode(Document.from_text(t)) for t in texts]))

    return build


def test_asking_learns_what_the_first_pass_cannot(asking):
    model, batch_of = asking(head_dropout=0.0)
    batch = batch_of(*RIDDLES)
    spans = torch.cat([RIDDLE_MENTIONS, RIDDLE_MENTIONS + len(batch.documents) // 2])
    labels = {"ontonotes": GoldMentions(spans, torch.tensor([1, 2, 1, 1, 2, 2]), torch.tensor([False, False]))}
    optimizer = torch.optim.Adam(model.parameters(), lr=2e-3)
    for _ in range(100):
        model(batch, labels=labels, sampled_queries=2).loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    def antecedents_of_she():
        outputs = [model(batch_of(text), mentions=RIDDLE_MENTIONS) for text in RIDDLES]
        return [int(each.answers[2, each.answer_scores[2].argmax()]) for each in outputs]

    assert antecedents_of_she() == [0, 1]
    model.config.asks = False
    assert antecedents_of_she() in ([0, 0], [1, 1])


def test_doubt_is_between_entities_and_not_between_their_mentions():
    candidates = np.array([[0, 0, 0], [0, 0, 0], [1, 0, 0], [0, 1, 2], [0, 1, 2]])
    shares = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0.5, 0.5, 0], [0.1, 0.2, 0.4, 0.3]])
    doubts = {each.mention: each for each in find_doubts(candidates, shares, np.ones(5), max_rivals=3)}
    assert doubts[3].size == 0
    assert doubts[4].size == pytest.approx(0.4)
    assert doubts[4].rivals == [[1, 0], [2]]
    assert [each.rivals for each in find_doubts(candidates, shares, np.ones(5), 3, settled=2)] == [[[2]]]


def test_an_excerpt_joins_far_rivals_and_stays_in_its_document(asking, tokenizer):
    model, batch_of = asking(max_excerpt_tokens=10)
    batch = batch_of("Omar waved.", RIDDLES[0])
    excerpts, anchors = ExcerptPacker(batch, model.config).pack(np.array([[[58] * 3, [3] * 3]]))
    spelled = np.array(tokenizer.convert_ids_to_tokens(excerpts.input_ids))
    assert " ".join(spelled) == "[CLS] [ she ] lost rain rain [SEP] marta met lena rain rain key . she lost rain [SEP]"
    assert spelled[excerpts.first_tokens[anchors[0, :, 0]]].tolist() == ["she", "marta"]
    assert spelled[excerpts.token_marks[:, IS_RIVAL]].tolist() == ["marta"]
    assert excerpts.token_marks[:, FOLLOWS_GAP].sum() == 1


def queries_asked(model, *arguments, **options):
    counts = []
    hook = model.rival_scorer.register_forward_hook(lambda _, __, output: counts.append(len(output[0])))
    with torch.no_grad():
        model(*arguments, **options)
    hook.remove()
    return sum(counts) // (1 + model.config.max_rivals)


def test_the_budget_and_the_threshold_decide_who_is_asked(asking):
    model, batch_of = asking(least_doubt=0.0, queries_per_word=0.1)
    batch = batch_of("Marta met Ravi. " * 20)
    names = 2 * torch.arange(40)[:, None].expand(-1, 2)
    assert queries_asked(model, batch, mentions=names) == 8
    model.config.least_doubt = 1.0
    assert queries_asked(model, batch, mentions=names) == 0
    assert queries_asked(model, batch, mentions=names, queries=torch.tensor([[9, 9]])) == 1
    model.config.update({"least_doubt": 0.0, "asks": False})
    assert queries_asked(model, batch, mentions=names) == 0


def test_a_document_scores_the_same_alone_as_in_a_batch(asking):
    model, batch_of = asking(least_doubt=0.0, max_antecedents=5)
    text = toy.story(0)["text"] * 2
    alone, together = model(batch_of(text)), model(batch_of("", text, toy.TEXTS[0]))
    torch.testing.assert_close(together.answer_scores[: len(alone.queries)], alone.answer_scores, atol=1e-4, rtol=0)


class Waits(TorchFunctionMode):
    """Counts the calls that make an accelerator's host wait for it."""

    NAMES = ("tolist", "item", "cpu", "nonzero", "unique", "repeat_interleave", "__bool__", "__int__", "__index__")

    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_function__(self, function, types, arguments=(), options=None):
        name = getattr(function, "__name__", "")
        indices = arguments[1:2] if name in ("__getitem__", "__setitem__") else ()
        if name in self.NAMES or any(getattr(index, "dtype", None) == torch.bool for index in indices):
            self.counts[name] += 1
        return function(*arguments, **options or {})


def test_all_queries_together_wait_for_the_device_a_handful_of_times(asking, monkeypatch):
    # As on an accelerator, where the encoder takes all windows in one pass.
    monkeypatch.setattr("anaphor.modeling.layers.windows.passes", lambda lengths, *_: [list(range(len(lengths)))])
    model, batch_of = asking(**EAGER)

    def waits(sentences, asks):
        model.config.asks = asks
        batch = batch_of("Marta met Ravi. " * sentences)
        with Waits() as watch:
            asked = queries_asked(model, batch, mentions=2 * torch.arange(2 * sentences)[:, None].expand(-1, 2))
        assert asked == asks * (2 * sentences - 1)
        return watch.counts.total()

    few, many = (waits(sentences, True) - waits(sentences, False) for sentences in (2, 50))
    assert 0 < few == many <= 6


@pytest.mark.parametrize("runtime", ["torch", "onnx"])
def test_the_pipeline_asks_in_each_part_of_a_book_and_takes_any_query(asking, tokenizer, runtime):
    if runtime == "onnx":
        pytest.importorskip("onnxruntime")
    model, _ = asking(least_doubt=0.0, words_per_part=512, proposal_threshold=0.0, mentions_per_word=0.2)
    coref = pipeline("coreference", model=model, tokenizer=tokenizer, device="cpu", runtime=runtime)
    parts = []
    model.rival_scorer.register_forward_hook(lambda *_: parts.append(1))
    coref(" ".join(toy.story(seed)["text"] for seed in range(25)))
    assert len(parts) == 2
    assert coref(["", "Rain"])[0]["clusters"] == []
    model.config.link_biases = {"ontonotes": 9.0}
    (cluster,) = coref({"text": toy.TEXTS[0], "query": [16, 36]})["clusters"]
    assert "She lost her key. He" in [mention["text"] for mention in cluster["mentions"]]
    assert len(cluster["mentions"]) > 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"max_excerpt_tokens": 31}, "a window has only 30"),
        ({"max_rivals": 9}, "at most 8"),
        ({"cluster_decoder": "best_edge"}, "only to earlier mentions"),
        ({"linker": "entities"}, "linker must be antecedents"),
        ({"first_pass": False, "asks": False}, "nothing else would link"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(asking, settings, cause):
    with pytest.raises(AnaphorError, match=cause):
        asking(**settings)
