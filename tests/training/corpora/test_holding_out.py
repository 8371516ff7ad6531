import pytest

from anaphor import AnaphorError
from anaphor.training.corpora.corpus import Corpus
from anaphor.training.corpora.holding_out import every_tenth, every_tenth_text, last_tenth


def corpus_of(letters):
    return Corpus("letters", "train", list(letters), text_of=str.lower)


@pytest.mark.parametrize(
    ("rule", "kept", "held_out"),
    [(every_tenth, "abdefghijkl", "Bc"), (every_tenth_text, "acdefghijk", "blB"), (last_tenth, "abcdefghijk", "lB")],
)
def test_each_rule_makes_its_choice(rule, kept, held_out):
    train, dev = corpus_of("abcdefghijklB").hold_out(rule)
    assert ("".join(train.documents), "".join(dev.documents), dev.split) == (kept, held_out, "held-out")


@pytest.mark.parametrize(
    ("rule", "letters", "cause"),
    [(every_tenth, "a", "one document"), (last_tenth, "a", "one document"), (every_tenth_text, "aA", "one text")],
)
def test_something_must_be_left_to_train_on(rule, letters, cause):
    with pytest.raises(AnaphorError, match=f"letters has {cause}, so none can be held out"):
        corpus_of(letters).hold_out(rule)
