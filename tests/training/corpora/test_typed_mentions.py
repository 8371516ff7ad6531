import pytest

from anaphor import AnaphorError
from anaphor.training.corpora.typed_mentions import read_typed_mentions
from anaphor.training.metrics.entity_types import typing_scores
from tests import toy


def test_gums_mentions_come_in_their_sentences(tmp_path):
    sentences = [{"Look": "_"}, {"her": "Entity=(1-object-new(2-person-new)", "key": "Entity=1)", "fell": "_"}]
    rows = [
        "".join(
            f"{number}\t{form}\t_\t_\t_\t_\t0\t_\t_\t{misc}\n" for number, (form, misc) in enumerate(each.items(), 1)
        )
        for each in sentences
    ]
    (tmp_path / "dep").mkdir()
    (tmp_path / "dep" / "GUM_news_key.conllu").write_text("\n".join(rows) + "\n", encoding="utf-8")
    (tmp_path / "splits.md").write_text("## dev\n* GUM_news_key\n", encoding="utf-8")
    found = sorted((each.text, each.mention, each.types) for each in read_typed_mentions("gum", "dev", tmp_path))
    assert found == [("her key fell", (0, 3), ["person"]), ("her key fell", (0, 7), ["object"])]


@pytest.mark.parametrize(("change", "cause"), [({"mention": [0, 999]}, "not within"), ({"types": []}, "types")])
def test_a_bad_record_is_named(tmp_path, change, cause):
    path = toy.write_records(tmp_path / "types.jsonl", [toy.typed_mention(0), toy.typed_mention(1) | change])
    with pytest.raises(AnaphorError, match=rf"types\.jsonl.*2.*{cause}"):
        read_typed_mentions(str(path), "train")


def test_scores_count_each_of_several_types():
    scores = typing_scores([{"person", "woman"}, {"thing"}], [{"person"}, {"thing"}])
    assert scores == pytest.approx({"micro-F1": 0.8, "macro-F1": 6 / 7, "accuracy": 0.5})
