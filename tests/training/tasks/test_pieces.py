from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from transformers import AutoTokenizer

from anaphor.pipelines.features.words import Featurizer
from anaphor.pipelines.formats.records import document_from_record
from anaphor.training.evaluation import LabelledCorpus
from anaphor.training.tasks.pieces import Piece, bundle_by_length, collate_pieces, merge_schemes

DOCUMENT = document_from_record({"text": "Marta lost her key. " * 10, "clusters": []})
CLUSTERS = [[(20 * index, 20 * index + 5), (20 * index + 11, 20 * index + 14)] for index in range(10)]


@pytest.fixture(scope="module")
def featurizer(tiny_encoder):
    return Featurizer(AutoTokenizer.from_pretrained(tiny_encoder()), 32)


def test_pieces_keep_every_word_and_mention(featurizer):
    whole = Piece.whole(DOCUMENT, {"a": CLUSTERS}, featurizer)
    pieces = list(whole.split(16, np.random.default_rng(0)))
    assert max(len(piece.words) for piece in pieces) <= 16
    assert [tokens for piece in pieces for tokens in piece.words.tokens] == whole.words.tokens
    gold = collate_pieces(pieces, featurizer)["labels"]["a"]
    assert gold.spans.tolist() == [[5 * index + word] * 2 for index in range(10) for word in (0, 2)]


def test_a_batch_says_which_documents_each_scheme_labels(featurizer):
    pieces = [Piece.whole(DOCUMENT, labelling, featurizer) for labelling in ({"a": []}, {"a": [], "b": CLUSTERS[:1]})]
    labels = collate_pieces(pieces, featurizer)["labels"]
    assert (labels["a"].labelled.tolist(), labels["b"].labelled.tolist()) == ([True, True], [False, True])
    assert labels["b"].spans.tolist() == [[50, 50], [52, 52]]


def test_schemes_share_a_text_but_repeats_stay():
    first = LabelledCorpus("first", "train", [DOCUMENT, DOCUMENT], "a", False, False)
    second = replace(first, documents=[replace(DOCUMENT, clusters=CLUSTERS)], scheme="b")
    assert [labelling for _, labelling in merge_schemes([first, second])] == [{"a": [], "b": CLUSTERS}, {"a": []}]


def test_pieces_of_like_length_share_a_bundle_and_the_bundles_are_shuffled(featurizer):
    whole = Piece.whole(DOCUMENT, {"a": CLUSTERS}, featurizer)
    pieces = [whole.between(0, words) for words in [5, 10] * 12]
    bundles = bundle_by_length(pieces, 2 * pieces[1].tokens, np.random.default_rng(0))
    lengths = [[len(piece.words) for piece in each] for each in bundles]
    assert sorted(lengths) == [[5] * 4] * 3 + [[10] * 2] * 6 != lengths


def test_the_repeats_of_a_text_seldom_share_a_bundle():
    random = np.random.default_rng(0)
    texts = [SimpleNamespace(tokens=1000 + number) for number in range(1000)]
    pieces = [texts[number % len(texts)] for number in random.permutation(4 * len(texts))]
    bundles = bundle_by_length(pieces, 4000, random)
    assert sum(map(len, bundles)) == len(pieces)
    assert sum(len({piece.tokens for piece in each}) < len(each) for each in bundles) < 0.15 * len(bundles)
