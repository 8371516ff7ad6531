import pytest
import torch
from transformers import AutoModel

from anaphor import AnaphorError, CorefQAModel
from anaphor.modeling.batch import GoldMentions
from tests import toy
from tests.modeling.clusters import corefqa_clusters, without_singletons

TEXT = "Marta met Ravi. She thanked him."
CLUSTERS = [[(0, 0), (4, 4)], [(2, 2), (6, 6)]]
GOLD = GoldMentions(torch.tensor([[0, 0], [2, 2], [4, 4], [6, 6]]), torch.tensor([1, 2, 1, 2]), torch.tensor([True]))
PAPER = {
    "mention_detector": "feed_forward",
    "mention_prior": "logit",
    "hints": False,
    "answer_scorer": "bio",
    "cluster_decoder": "best_edge",
    "max_query_windows": None,
    "max_backward_queries": None,
    "max_answers": 3,
}


@pytest.mark.parametrize(
    ("architecture", "methods"),
    [("bert", {}), ("roberta", PAPER), ("modernbert", {"answer_scorer": "span", "bidirectional": False})],
)
def test_it_learns_saves_and_reloads(architecture, methods, untrained, featurize, tmp_path):
    model, batch = untrained(architecture, **methods), featurize(TEXT, architecture=architecture)
    assert without_singletons(corefqa_clusters(model, batch)) != CLUSTERS
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for _ in range(200):
        model(batch, labels={"ontonotes": GOLD}).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(tmp_path)
    reloaded = AutoModel.from_pretrained(tmp_path)
    assert type(reloaded) is CorefQAModel
    assert without_singletons(corefqa_clusters(reloaded, batch)) == CLUSTERS
    assert corefqa_clusters(reloaded, batch, queries=torch.tensor([[2, 2]])) == CLUSTERS[1:]


def windows_read(model, *arguments, **options):
    counts = []
    hook = model.encoder.register_forward_hook(lambda _, __, output: counts.append(len(output.last_hidden_state)))
    with torch.no_grad():
        model(*arguments, **options)
    hook.remove()
    return sum(counts)


def test_work_is_linear_in_the_text_under_a_limit_and_quadratic_without(untrained, featurize):
    def growth(limit):
        model = untrained(max_query_windows=limit, bidirectional=False)
        short, long = (
            windows_read(model, featurize(f"{TEXT} " * size), mentions=8 * torch.arange(size)[:, None].expand(-1, 2))
            for size in (10, 40)
        )
        return long / short

    assert growth(2) < 5
    assert growth(None) > 14


def test_a_query_reads_each_window_once_after_the_proposal(untrained, featurize):
    model, batch = untrained(bidirectional=False), featurize(f"{TEXT} " * 6)  # three windows
    assert windows_read(model, batch, queries=torch.tensor([[4, 4]])) == 3 + 3


def test_training_asks_only_about_the_sample(untrained, featurize):
    model, batch, labels = untrained(bidirectional=False), featurize(TEXT), {"ontonotes": GOLD}
    assert [windows_read(model, batch, labels=labels, sampled_queries=count) for count in (0, 2, None)] == [1, 3, 5]


def test_a_document_scores_the_same_alone_as_in_a_batch(untrained, featurize):
    model, text = untrained(proposal_threshold=0.1), toy.story(0)["text"] * 2
    alone, together = model(featurize(text)), model(featurize("", text, TEXT))
    queries, candidates = alone.answer_scores.shape
    assert queries > 10
    assert torch.equal(together.queries[:queries], alone.queries)
    torch.testing.assert_close(together.answer_scores[:queries, :candidates], alone.answer_scores, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"max_query_tokens": 38}, "must be from 4 to 32"),
        ({"max_query_windows": 0}, "above 0"),
        ({"bidirectional": "no"}, "true or false"),
        ({"answer_scorer": "crf"}, "the valid ones are: bio_bounded"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(untrained, settings, cause):
    with pytest.raises(AnaphorError, match=cause):
        untrained(**settings)
