import pytest
import torch

from anaphor import CorefQAConfig, Document
from anaphor.modeling.batch import TOKEN_MARKS
from anaphor.modeling.corefqa.queries import CLOSES_MENTION, IS_MENTION, OPENS_MENTION, SHARES_WORD, Context
from anaphor.modeling.corefqa.reader import pack
from anaphor.modeling.layers.mentions import Mentions
from anaphor.modeling.layers.sliding import owned_parts, sliding_windows

CONFIG = CorefQAConfig(window_size=32, max_query_tokens=12)  # 16 tokens of context


@pytest.fixture
def spelled(tokenizer):
    return lambda ids: " ".join(tokenizer.convert_ids_to_tokens(ids.tolist()))


def test_speakers_are_text_that_belongs_to_no_word(featurize, spelled):
    sentences = [["Ravi", "waved"], ["He", "went"], ["She", "waved"]]
    batch = featurize(Document.from_sentences(sentences, ["Marta", "Marta", "Omar"]))
    assert spelled(batch.input_ids) == "[ marta ] ravi waved he went [ omar ] she waved"
    assert spelled(batch.input_ids[batch.first_tokens]) == "ravi waved he went she waved"
    assert batch.token_marks[:, TOKEN_MARKS:].nonzero().tolist() == [[0, 0], [2, 1], [7, 0], [9, 1]]


def test_a_token_belongs_to_the_window_in_whose_middle_it_lies():
    windows = sliding_windows(range(12), 8)
    assert windows == [range(8), range(4, 12)]
    assert owned_parts(windows) == [range(6), range(6, 12)]


@pytest.mark.parametrize("size", [4, 5, 8, 11])
def test_every_token_has_one_owner(size):
    for length in range(1, 40):
        windows = sliding_windows(range(3, 3 + length), size)
        assert [token for part in owned_parts(windows) for token in part] == [*range(3, 3 + length)]
        assert max(map(len, windows)) <= size


def test_two_spans_of_a_sentence_give_different_queries(featurize, spelled):
    context = Context(featurize("The rain went on. Marta met Ravi."), CONFIG)
    assert spelled(context.about(5, 5, []).ids) == "[ marta ] met ravi ."
    assert spelled(context.about(7, 7, []).ids) == "marta met [ ravi ] ."


def test_a_query_is_packed_with_a_window_that_points_out_its_words(featurize, spelled):
    context = Context(featurize("Ravi waved. Lena met Ravi."), CONFIG)
    ids, marks = pack(context, context.about(5, 5, []), range(7))
    assert spelled(ids) == "[CLS] lena met [ ravi ] . [SEP] ravi waved . lena met ravi . [SEP]"
    assert marks[:, IS_MENTION].nonzero()[:, 0].tolist() == [4, 13]
    assert marks[:, SHARES_WORD].nonzero()[:, 0].tolist() == [8, 13]


@pytest.mark.parametrize(
    ("first", "last", "query"),
    [
        (0, 0, "[ a ] b c d e f g h i j"),
        (10, 11, "g h i j [ k l ] m n o p"),
        (19, 19, "k l m n o p q r s [ t ]"),
        (2, 17, "[ c d e f g h i j k r ]"),
    ],
)
def test_a_long_sentence_is_cropped_around_the_mention(featurize, spelled, first, last, query):
    context = Context(featurize(" ".join("abcdefghijklmnopqrst")), CONFIG)
    assert spelled(context.about(first, last, []).ids) == query


def test_text_that_looks_like_a_marker_sets_none(featurize, tokenizer):
    batch = featurize("[ Omar ] <mention> Lena </mention> [SEP]")
    assert tokenizer.sep_token_id not in batch.input_ids
    assert not batch.token_marks[:, TOKEN_MARKS:].any()
    assert Context(batch, CONFIG).about(1, 1, []).marks[:, [OPENS_MENTION, CLOSES_MENTION]].sum(0).tolist() == [1, 1]


def test_under_a_limit_a_name_reads_its_own_window_and_its_last_use(featurize):
    context = Context(featurize("Marta waved. " + "The rain went on. " * 20 + "Marta went."), CONFIG)
    name = Mentions.given(torch.tensor([[103, 103]]))
    assert context.windows_for(name, 2) == [[range(16), range(88, 104)]]
    assert context.windows_for(name, 1) == [[range(88, 104)]]
    assert context.windows_for(name, None) == context.windows
