import json
import re

import pytest

from anaphor.cli import main
from anaphor.configuration.errors import AnaphorError
from anaphor.training.metrics import score_files

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

MARTA = "Marta:(0) did:- n't:- find:- her:(1|(0) key:1)"
OLEG = "Oleg:(0) hurt:- himself:(0)"


def conll(*documents):
    """Each document is an id and its words, written as `word:brackets`."""
    return "".join(
        f"#begin document ({name})\n" + words.replace(" ", "\n").replace(":", "\t") + "\n\n#end document\n"
        for name, words in documents
    )


def result(text, *clusters, **fields):
    """A line of the pipeline's output, with mentions given by their text."""
    spans = [[re.search(phrase, text).span() for phrase in cluster] for cluster in clusters]
    found = [{"mentions": [{"start": start, "end": end} for start, end in cluster]} for cluster in spans]
    return json.dumps({"text": text, "clusters": found, **fields}) + "\n"


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_score(key, response, **options):
        names = []
        for side, content in [("key", key), ("response", response)]:
            names.append(side + (".jsonl" if content.startswith("{") else ".conll"))
            (tmp_path / names[-1]).write_text(content, encoding=options.get("encoding", "utf-8"))
        return score_files(*names, **options)

    return write_and_score


def test_documents_pair_by_id_in_any_order(score):
    assert score(conll(("a", MARTA), ("b", OLEG)), conll(("b", OLEG), ("a", MARTA)))["conll"] == 1


def test_documents_without_ids_pair_by_position(score):
    response = result("Marta didn't find her key") + result("Oleg hurt himself", ["Oleg", "himself"])
    assert score(conll(("a", MARTA), ("b", OLEG)), response)["muc"]["recall"] == 1 / 2


def test_formats_may_differ(score):
    response = json.dumps({"sentences": [["Oleg", "hurt", "himself"]], "clusters": [[[0, 0], [2, 2]]]})
    assert score(conll(("b", OLEG)), response)["conll"] == 1


def test_raw_text_may_be_spaced_differently(score):
    raw = result("\n Marta  didn't\r\nfind her\u00a0key ", ["Marta", "her"], ["her\u00a0key"])
    assert score(conll(("a", MARTA)), raw)["conll"] == 1
    assert score(raw, conll(("a", MARTA)))["conll"] == 1


@pytest.mark.parametrize("words", [None, [[0, 5], [6, 9], [9, 12], [13, 17], [18, 21], [22, 25]]])
def test_a_mention_off_the_word_boundaries_is_wrong(score, words):
    response = result("Marta didn't find her key", ["Mart", "her"], ["her key"], words=words)
    assert score(conll(("a", MARTA)), response)["mentions"]["precision"] == 2 / 3


def test_singletons_can_be_left_out(score):
    files = conll(("a", MARTA)), result("Marta didn't find her key", ["Marta", "her"])
    assert score(*files)["mentions"]["recall"] == 2 / 3
    assert score(*files, singletons=False)["mentions"]["recall"] == 1


def test_encoding_applies_to_both_files(score):
    content = conll(("a", OLEG.replace("Oleg", "René")))
    assert score(content, content, encoding="latin-1")["conll"] == 1


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (conll(("a", OLEG)), r"key.conll:7: document 'b' has no counterpart in response.conll"),
        (conll(*((name, OLEG) for name in "abc")), r"response.conll:13: .* no counterpart in key.conll"),
        (
            conll(*((name, OLEG) for name in "aba")),
            r"response.conll:13: .* repeats the id of response.conll:1",
        ),
        (conll(("a", OLEG), ("b", MARTA)), r"response.conll:7: .* has 6 words, but 3 in key.conll:7"),
        (result("Oleg hurt himself"), r"key.conll:7: .* has no counterpart in response.jsonl"),
        (result("Oleg hurt himself") * 3, r"response.jsonl:3: this document has no counterpart in key.conll"),
        (result("Oleg") * 2, r"response.jsonl:1: .* has 4 non-space characters, but 15 in key.conll:1"),
        (result("Oleg", id="b") + result("Oleg"), r"response.jsonl:1: document 'b' stands where .*"),
        ("", r"response.conll:1: the file holds no documents"),
    ],
)
def test_different_documents_are_refused_in_one_line(score, response, message):
    with pytest.raises(AnaphorError, match=f"^{message}$"):
        score(conll(("a", OLEG), ("b", OLEG)), response)


def test_words_that_only_differ_give_one_warning(score):
    renamed = OLEG.replace("Oleg", "Bartholomew")
    message = r"^response.conll:1: .* 'Bartholomew' as word 1, but 'Oleg' in key.conll:1; .* 2 of 2 documents"
    with pytest.warns(UserWarning, match=message) as caught:
        scores = score(conll(("a", OLEG), ("b", OLEG)), conll(("a", renamed), ("b", renamed)))
    assert (len(caught), scores["conll"]) == (1, 1)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


E2E = {"sentences": [["Oleg", "hurt", "himself"]], "clusters": [[[0, 0], [2, 2]]]}
WRONG = [[[0, 0], [1, 1]]]


@pytest.mark.parametrize("field", ["predicted_clusters", "pred_clusters", "clusters_pred", "predictions"])
def test_a_response_gives_its_predictions_and_a_key_its_gold(score, field):
    both = lines(E2E | {field: WRONG}, E2E | {field: []})
    assert score(both, both)["mentions"] == pytest.approx({"recall": 1 / 4, "precision": 1 / 2, "f1": 1 / 3})
    with pytest.raises(AnaphorError, match=f"^response.jsonl:2: the record has no '{field}'"):
        score(both, lines(E2E | {field: WRONG}, E2E))


def test_two_fields_of_predictions_are_refused(score):
    with pytest.raises(AnaphorError, match=r"^response.jsonl:1: .*'pred_clusters' and 'sys_clusters'"):
        score(lines(E2E), lines(E2E | {"pred_clusters": WRONG, "sys_clusters": WRONG}))


@pytest.mark.parametrize(
    "carried",
    [
        E2E | {"speakers": [["A", "A", "A"]]},
        E2E | {"speakers": ["A", "A", "A"], "predicted_clusters": WRONG},
        {"sentences": [["[CLS]", "Ol", "##eg", "hurt", "himself", "[SEP]"]], "subtoken_map": [0, 0, 0, 1, 2, 2]},
        {"sentences": 1, "words": 3, "speakers": "Oleg", "id": 1.5},
    ],
)
def test_our_output_is_scored_whatever_it_carries_from_its_input(score, carried):
    cluster = {"representative": "Oleg", "mentions": [{"start": 0, "end": 4}, {"start": 10, "end": 17}]}
    found = carried | {"text": "Oleg hurt himself", "language": "en", "clusters": [cluster]}
    second = found | {"clusters": []} | ({"id": 2.5} if "id" in carried else {})
    assert score(lines(E2E, E2E), lines(found, second))["muc"] == pytest.approx(
        {"recall": 0.5, "precision": 1, "f1": 2 / 3}
    )


def test_a_key_without_mentions_is_refused(score):
    with pytest.raises(AnaphorError, match=r"^key.conll: no mention was read"):
        score(conll(("a", "Oleg:- hurt:- himself:-")), conll(("a", OLEG)))
    with pytest.raises(AnaphorError, match=r"^key.conll: every cluster has one mention"):
        score(conll(("a", "Oleg:(0) hurt:- himself:(1)")), conll(("a", OLEG)), singletons=False)
    with pytest.warns(UserWarning, match=r"^response.jsonl: no mention was read"):
        assert score(conll(("a", OLEG)), result("Oleg hurt himself"))["conll"] == 0


def test_files_that_share_no_id_pair_by_text(score):
    assert score(conll(("a", OLEG)), conll(("story.txt", OLEG)))["conll"] == 1
    assert score(conll(("a", MARTA), ("b", OLEG)), conll(("b_0", OLEG), ("a_0", MARTA)))["conll"] == 1
    with pytest.warns(UserWarning, match="the text differs"):
        assert score(conll(("a", MARTA)), conll(("a_0", MARTA.replace("Marta", "[UNK]"))))["conll"] == 1
    with pytest.raises(AnaphorError, match="no counterpart"):
        score(conll(("a", OLEG)), conll(("b", "Ana:(0) saw:- herself:(0)")))


def test_one_text_may_be_cut_into_other_words(score):
    assert score(conll(("a", MARTA)), conll(("a", MARTA.replace("did:- n't", "didn't"))))["conll"] == 1


def test_the_command_explains_singletons_on_one_side_only(tmp_path, capsys):
    full = tmp_path / "full.conll"
    bare = tmp_path / "bare.conll"
    full.write_text(conll(("a", MARTA)))
    bare.write_text(conll(("a", "Marta:(0) did:- n't:- find:- her:(0) key:-")))
    for key, response, note in [(full, bare, "count as missed"), (bare, full, "count as wrong")]:
        assert main(["score", str(key), str(response)]) == 0
        assert re.search(f"{note}.*--no-singletons, CoNLL F1 is 100.00", capsys.readouterr().err)
    assert (main(["score", str(full), str(full)]), capsys.readouterr().err) == (0, "")
