import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from anaphor import AnaphorError, EricaConfig, entity_inputs
from anaphor.pipelines.features.passages import EntityFeaturizer, with_markers
from anaphor.pipelines.runtimes.tensors import as_tensors
from tests import toy

CONFIG = EricaConfig(window_size=16, max_question_tokens=4)


@pytest.fixture(scope="module")
def featurizer(tiny_encoder):
    return EntityFeaturizer(AutoTokenizer.from_pretrained(tiny_encoder()), CONFIG)


@pytest.mark.parametrize("architecture", toy.ARCHITECTURES[:2])
def test_mentions_point_at_their_tokens_in_any_window(tiny_encoder, architecture):
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder(architecture))
    text = f"\ud83d {tokenizer.sep_token} Marta met Ravi.\r\n" + "The rain went on. " * 20 + "She lost her key"
    spans = [(text.index(phrase), text.index(phrase) + len(phrase)) for phrase in ("Marta", "Ravi", "her key")]
    inputs = entity_inputs(text, [spans[:1], spans[1:]], tokenizer, CONFIG)
    ids = inputs["input_ids"]
    found = [(tokenizer.decode(ids[row, a : b + 1]).strip().lower(), e) for row, a, b, e in inputs["mentions"].tolist()]
    assert found == [("marta", 0), ("ravi", 1), ("her key", 1)]
    assert ids.shape[1] == 16 and ((ids == tokenizer.sep_token_id).sum(1) == 1).all()


def test_a_cut_mention_is_left_out_and_an_entity_with_no_other_is_refused(featurizer):
    text = "Marta met Ravi. " + "The rain went on. " * 6
    whole = (0, len(text))
    assert featurizer.with_entities(text, [[whole, (0, 5)]])[1].tolist() == [[0, 1, 1, 0]]
    with pytest.raises(AnaphorError, match=r"entity 1, 'Marta met.*too long for a window"):
        featurizer.with_entities(text, [[(0, 5)], [whole]])


def test_entities_are_pooled_from_the_text_and_not_from_the_question(featurizer):
    inputs = as_tensors(featurizer.collate([featurizer.with_entities("Marta met Ravi", [[(0, 5)]], "met Marta")] * 2))
    assert inputs["mentions"].tolist() == [[0, 4, 4, 0], [1, 4, 4, 1]]
    assert inputs["token_type_ids"][0].tolist() == [0, 0, 0, 0, 1, 1, 1, 1]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 29), min_size=1, max_size=4), min_size=2, max_size=4))
def test_distances_are_between_the_closest_mentions(featurizer, words):
    table = featurizer.passage("key " * 30).distances([[(4 * word, 4 * word + 3) for word in own] for own in words])
    for head, row in zip(words, table, strict=True):
        for tail, distance in zip(words, row, strict=True):
            gaps = [second - first for first in head for second in tail]
            assert distance in gaps and abs(distance) == min(map(abs, gaps))


@pytest.mark.parametrize(
    ("head", "tail", "marked"),
    [
        ((0, 5), (10, 14), "@ Marta @ met # Ravi #."),
        ((10, 14), (0, 5), "# Marta # met @ Ravi @."),
        ((0, 3), (3, 5), "@ Mar @# ta # met Ravi."),
    ],
)
def test_markers_keep_their_roles(head, tail, marked):
    text, entities = with_markers("Marta met Ravi.", head, tail)
    assert text == marked
    assert [text[slice(*span)] for (span,) in entities] == ["Marta met Ravi."[slice(*span)] for span in (head, tail)]
