import pickle

import pytest
from transformers import AutoTokenizer

from anaphor import Document
from anaphor.pipelines.features.words import Featurizer
from anaphor.pipelines.runtimes.tensors import as_tensors
from tests import toy


@pytest.fixture(scope="module", params=["bert", "roberta"])
def featurizer(request, tiny_encoder):
    return Featurizer(AutoTokenizer.from_pretrained(tiny_encoder(request.param)), window_size=16)


def batch_of(featurizer, document):
    return as_tensors(featurizer.collate([featurizer.encode(document)]))


def test_typed_text_and_a_tokenised_corpus_give_the_same_input(featurizer):
    typed = Document.from_text("He  didn’t (yet).\r\n“Go”")
    tokenised = Document.from_sentences([["He", "did", "n't", "-LRB-", "yet", "-RRB-", "."], ["``", "Go", "''"]])
    typed, tokenised = batch_of(featurizer, typed), batch_of(featurizer, tokenised)
    for name in ("input_ids", "token_marks", "sentences", "forms"):
        assert getattr(typed, name).tolist() == getattr(tokenised, name).tolist()


def test_remembered_words_are_bounded_and_change_neither_tokens_nor_the_pickle(featurizer, monkeypatch):
    monkeypatch.setattr("anaphor.pipelines.features.words._KNOWN_WORDS", 4)
    documents = [Document.from_text(text) for text in ("Marta met Ravi", "Ravi met her and left", "She met Ravi")]
    expected = [Featurizer(featurizer.tokenizer, window_size=16).encode(each).tokens for each in documents]
    unused = pickle.dumps(featurizer)
    for document, tokens in zip(documents, expected, strict=True):
        assert featurizer.encode(document).tokens == tokens
        assert len(featurizer._known) <= 4
    assert featurizer._known and pickle.dumps(featurizer) == unused


def test_windows_end_with_sentences(featurizer):
    batch = batch_of(featurizer, Document.from_text("Marta met Ravi. " * 20))
    windows = batch.input_ids.split(batch.window_lengths)
    assert len(windows) > 5
    assert {featurizer.tokenizer.decode(window[-2]).strip() for window in windows} == {"."}


@pytest.mark.parametrize("text", ["key " * 500, "x" * 5000 + " key", toy.story(0)["text"] * 9])
def test_every_word_reaches_a_window_that_fits(featurizer, text):
    document = Document.from_text(text)
    batch = batch_of(featurizer, document)
    assert max(batch.window_lengths) <= 16
    assert len(batch.first_tokens) == len(document.words)
    assert (batch.first_tokens <= batch.last_tokens).all()
    assert (batch.last_tokens[:-1] < batch.first_tokens[1:]).all()


def test_a_word_that_looks_like_a_special_token_stays_text(featurizer):
    tokenizer = featurizer.tokenizer
    words = [tokenizer.sep_token, tokenizer.mask_token, tokenizer.pad_token]
    tokens = featurizer.encode(Document.from_sentences([words])).tokens
    assert not {token for word in tokens for token in word} & set(tokenizer.all_special_ids)


def test_speakers_are_numbered_and_turns_marked(featurizer):
    encoded = featurizer.encode(Document.from_sentences([["a", "b"], ["c"], ["d"], ["e"]], ["Al", "Bo", "Bo", "Al"]))
    assert encoded.columns["speakers"].tolist() == [1, 1, 2, 2, 1]
    assert encoded.marks[:, 3].tolist() == [True, False, True, False, True]


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ("Marta left. Ravi left.\r\n\r\nShe met him.", 2),
        ("Marta left.\nRavi left.\nShe met him.", 3),
        ("Marta met\nRavi.\nShe met\nhim.\n\nHe left.", 2),  # wrapped
        ("\nMarta left. Ravi left.\n", 1),
    ],
)
def test_a_separator_parts_paragraphs_for_a_model_that_asks(featurizer, text, paragraphs):
    document = Document.from_text(text)
    plain = batch_of(Featurizer(featurizer.tokenizer, 64), document)
    parted = batch_of(Featurizer(featurizer.tokenizer, 64, separates_paragraphs=True), document)
    separator = featurizer.tokenizer.sep_token_id
    assert [int((batch.input_ids == separator).sum()) for batch in (plain, parted)] == [1, paragraphs]
    assert parted.input_ids[parted.first_tokens].tolist() == plain.input_ids[plain.first_tokens].tolist()


def test_separators_count_towards_a_window(featurizer):
    parting = Featurizer(featurizer.tokenizer, 16, separates_paragraphs=True)
    assert 12 <= max(batch_of(parting, Document.from_text("Marta\n\n" * 40)).window_lengths) <= 16
