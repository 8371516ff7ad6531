import pytest
import torch

from anaphor.modeling.corefqa.answers import ANSWER_SCORERS, tagged_words
from anaphor.modeling.corefqa.linker import spans_within
from anaphor.modeling.layers.detectors import FeedForwardDetector
from anaphor.modeling.layers.mentions import Mentions
from anaphor.modeling.layers.taggers import BEGIN, INSIDE, OUTSIDE, gold_tags

TAGS = torch.tensor([[0.1, 0.8, 0.1], [0.25, 0.25, 0.5], [0.9, 0.05, 0.05]]).log()  # O, B and I for three words


def score(scorer, first, last, tags=TAGS):
    return ANSWER_SCORERS[scorer](8, 8, 0.0)(None, tags, torch.tensor([first]), torch.tensor([last])).item()


def test_the_papers_score_is_a_mean_log_probability():
    assert score("bio", 0, 1) == pytest.approx(-0.4581, abs=1e-4)


def test_the_odds_score_can_be_positive():
    assert score("bio_odds", 0, 1) == pytest.approx(1.3863, abs=1e-4)  # (ln 8 + ln 2) / 2


def test_only_the_bounded_score_rejects_an_answers_first_word():
    tags = torch.tensor([[0.05, 0.9, 0.05], [0.1, 0.1, 0.8], [0.9, 0.05, 0.05]]).log()
    assert score("bio", 0, 0, tags) > score("bio", 0, 1, tags)
    assert score("bio_bounded", 0, 0, tags) < 0 < score("bio_bounded", 0, 1, tags)


def test_a_score_keeps_its_digits_at_the_end_of_a_book():
    tags = torch.cat([torch.tensor([[0.0, -15, -15]]).expand(100_000, 3), TAGS])
    scores = ANSWER_SCORERS["bio"](8, 8, 0.0)(None, tags, torch.tensor([0, 5, 100_000]), torch.tensor([2, 5, 100_001]))
    assert scores.tolist() == pytest.approx([-15, -15, -0.4581], abs=1e-4)


def test_the_proposal_ignores_a_spans_interior(featurize):
    batch, detector = featurize("Marta met Ravi"), FeedForwardDetector(8, 8, 3, 0.0)
    tokens = torch.randn(3, 8)
    before, after = detector(tokens, batch), detector(tokens * torch.tensor([[1], [-1], [1]]), batch)
    assert before[0, 2] == after[0, 2]
    assert before[0, 1] != after[0, 1]


@pytest.mark.parametrize(
    ("answers", "tags"),
    [([(0, 1), (2, 2), (4, 4)], "BIBOB"), ([], "OOOOO"), ([(1, 1), (1, 3), (2, 2)], "OBIIO"), ([(4, 7)], "OOOOB")],
    ids=["several", "none", "nested", "cut off"],
)
def test_answers_become_tags(answers, tags):
    letters = {OUTSIDE: "O", BEGIN: "B", INSIDE: "I"}
    assert "".join(letters[tag] for tag in gold_tags(torch.arange(5), answers).tolist()) == tags


def test_a_question_gets_its_likeliest_answer_even_in_doubt():
    assert tagged_words(TAGS) == [0, 1]
    assert tagged_words(torch.tensor([[0.1, 0.0, 0.9], [0.7, 0.3, 0.0], [0.9, 0.1, 0.0]])) == [1]


def test_a_span_is_an_answer_only_if_all_its_words_were_read():
    spans = Mentions.given(torch.tensor([[0, 0], [1, 2], [2, 3], [2, 7], [7, 7], [8, 9]]))
    found = spans_within(spans, torch.tensor([1, 2, 7, 8]))
    assert [each.tolist() for each in found] == [[1, 4], [0, 2], [1, 2]]
