import re
from dataclasses import replace

import numpy as np
import pytest
from transformers import AutoTokenizer

from anaphor.pipelines.features.words import Featurizer
from anaphor.pipelines.text.document import Document
from anaphor.training.recipe import Stage
from anaphor.training.tasks.noise import with_noise
from anaphor.training.tasks.pieces import Piece, bundle
from anaphor.training.tasks.transcripts import as_transcript


@pytest.fixture(scope="module")
def featurizer(tiny_encoder):
    return Featurizer(AutoTokenizer.from_pretrained(tiny_encoder("roberta")), 32)


def labelled(text, *clusters):
    spans = [[re.search(rf"\b{phrase}\b", text).span() for phrase in cluster] for cluster in clusters]
    return Document.from_text(text), {"a": spans}


@pytest.fixture
def noisy(featurizer):
    def of(text, *clusters, seed=0, complete=True, **settings):
        piece = Piece.whole(*labelled(text, *clusters), featurizer, complete)
        changed = with_noise(piece, Stage(**settings), featurizer, np.random.default_rng(seed))
        assert piece.words.spellings == Document.from_text(text).forms
        # The model gets what it would get for the new text.
        fresh = featurizer.encode(Document.from_sentences([changed.words.spellings]))
        assert settings.get("token_masking") or changed.words.tokens == fresh.tokens
        assert (changed.words.marks[:, :2] == fresh.marks[:, :2]).all()
        return changed

    return of


def test_masking_spares_pronouns_and_lower_case_reaches_the_tokens(noisy, featurizer):
    words = noisy("Marta lost her key", token_masking=1).words
    assert [featurizer.tokenizer.mask_token_id in ids for ids in words.tokens] == [True, True, False, True]
    assert noisy("Marta met RAVI", lowercase_share=1).words.spellings == ["marta", "met", "ravi"]


def test_swapped_pronouns_keep_their_case_and_their_verbs_agree(noisy):
    story = "The pilot left. She was late, so her crew rang her at six.", ["The pilot", "She", "her", "her(?= at)"]
    pieces = [noisy(*story, ["her crew"], seed=seed, pronoun_swapping=1) for seed in range(20)]
    assert {" ".join(piece.words.spellings[4:]) for piece in pieces} == {
        "He was late , so his crew rang him at six .",
        "They were late , so their crew rang them at six .",
    }


def test_no_pronoun_of_a_person_is_swapped_if_the_labels_do_not_show_whether_her_owns(noisy):
    piece = noisy("The pilot left. She said it made her happy.", ["The pilot", "She", "her"], pronoun_swapping=1)
    assert " ".join(piece.words.spellings[4:]) == "She said it made her happy ."


@pytest.mark.parametrize(
    ("subject", "complete"), [("Marta", True), ("The queen", True), ("The waitress", True), ("The pilot", False)]
)
def test_a_pronoun_stays_if_its_entity_may_have_a_gender(noisy, subject, complete):
    piece = noisy(f"{subject} lost her key", [subject, "her"], ["her key"], complete=complete, pronoun_swapping=1)
    assert "her" in piece.words.spellings


def test_a_hidden_name_keeps_its_labels(noisy):
    text = "Marta Silva lost her key in Porto. Ravi found it for Silva's sake."
    piece = noisy(text, ["Marta Silva", "her", "Silva's"], ["her key", "it"], ["Marta"], ["Ravi"], name_hiding=1)
    words = piece.words.spellings
    assert " ".join(words) == f"The {words[1]} lost her key in Porto . Ravi found it for the {words[1]} 's sake ."
    assert words[1].islower()
    assert [(" ".join(words[start : end + 1]), cluster) for start, end, cluster in piece.mentions["a"]] == [
        (f"The {words[1]}", 1),
        ("her", 1),
        (f"the {words[1]} 's", 1),
        ("her key", 2),
        ("it", 2),
        ("Ravi", 4),
    ]


def test_bundles_fill_up_to_their_capacity(featurizer):
    piece = Piece.whole(*labelled("Marta left."), featurizer)
    assert list(map(len, bundle([piece] * 5, 2 * piece.tokens + 1))) == [2, 2, 1]
    assert list(map(len, bundle([piece] * 2, None))) == [1, 1]


def test_a_transcript_links_each_name_to_its_speaker():
    document, labelling = labelled("I left. You stayed. Yes.", ["I"], ["You"])
    assert as_transcript(document, labelling) is None
    transcript, moved = as_transcript(replace(document, speakers=["AnaSilva", "AnaSilva", "Bo"]), labelling)
    assert transcript.text == "Ana Silva: I left. You stayed.\nBo: Yes.\n"
    assert [[transcript.text[a:b] for a, b in cluster] for cluster in moved["a"]] == [
        ["Ana Silva", "I"],
        ["You"],
        ["Bo"],
    ]
