import pytest

from anaphor.training.corpora.event_records import read_event_record
from anaphor.training.recipe import load_recipe
from anaphor.training.tasks.events.examples import fitted
from anaphor.training.tasks.labels import LabelCount
from anaphor.training.tasks.span import SpanTask
from tests import toy
from tests.training import runs

TEXT = "Marta met @ravi_k at Yahoo! Labs. He gave her the very old red map. It was torn."


def span(phrase, text=TEXT):
    return [text.index(phrase), text.index(phrase) + len(phrase)]


@pytest.fixture
def built(toy_recipe, tmp_path):
    def task_for(record):
        file = toy.write_records(tmp_path / "train.jsonl", [record])
        task = SpanTask(load_recipe(str(toy_recipe), {"train": str(file)}), None, "utf-8")
        task.build_model()
        return task

    return task_for


def learnable(piece):
    """The mentions that lie within one sentence, by cluster."""
    words, sentences = piece.words.spellings, piece.words.columns["sentences"]
    rows = piece.mentions["custom"].tolist()
    return [(" ".join(words[start : end + 1]), own) for start, end, own in rows if sentences[start] == sentences[end]]


def test_labels_off_word_boundaries_or_across_a_guessed_sentence_end_are_kept(built):
    task = built({"text": TEXT, "clusters": [[span("Marta "), span("her")], [span("ravi")], [span("Yahoo! Labs")]]})
    (text,) = task.texts
    for piece in [text.given, *text.raw]:
        assert learnable(piece) == [("Marta", 1), ("her", 1), ("ravi", 2), ("Yahoo ! Labs", 3)]
        assert piece.words.columns["sentences"][-1] == 2
    assert task.notes() == [
        "of 4 training labels: 2 kept though off word boundaries, such as 'Marta '; "
        "1 kept though across a sentence end, such as 'Yahoo! Labs'"
    ]


def test_a_corpus_s_label_is_kept_where_raw_text_has_other_words_and_sentences(built):
    task = built({"sentences": [["Yahoo", "!", "Labs", "grew"], ["It", "won"]], "clusters": [[[0, 2], [4, 4]]]})
    assert learnable(task.texts[0].raw[0]) == [("Yahoo ! Labs", 1), ("It", 1)]
    assert task.notes() == []


def test_the_command_counts_the_labels_that_it_leaves_out_in_one_line(train, tmp_path, capsys):
    clusters = [[span("the very old red map"), span("It")], [span("Marta"), span("her")], [span("her")]]
    file = toy.write_records(tmp_path / "train.jsonl", [{"text": TEXT, "clusters": clusters}] * 2)
    assert train(tmp_path / "out", "--set", f"train={file}", "--set", "dev.0.documents=1") == 0
    assert [line for line in capsys.readouterr().err.splitlines() if "labels" in line] == [
        "of 10 training labels: 2 left out (over max_mention_width, 4 words), such as 'the very old red map'; "
        "2 left out (on the same words as another), such as 'her'"
    ]
    assert runs.progress(tmp_path / "out")["steps"] == 2


def test_the_marks_of_events_are_fitted_and_counted_too():
    text = "Yahoo! Labs prelaunched it. It went up in thick smoke. Ravi left."

    def marks(*phrases):
        return [dict(zip(("start", "end"), span(phrase, text), strict=True)) for phrase in phrases]

    record = {"text": text, "events": marks("launched", "went up in thick smoke", "left")}
    record |= {"entities": marks("Yahoo! Labs"), "annotated": [[0, text.index(" Ravi")]]}
    count = LabelCount(4, links_wide_ones=True)
    document = fitted(read_event_record(record), count).document
    assert document.forms[: document.sentence_starts[1]] == ["Yahoo", "!", "Labs", "pre", "launched", "it", "."]
    assert count.fates == {
        "left out (outside the annotated text)": 1,
        "kept though off word boundaries": 1,
        "kept only for links (over max_mention_width, 4 words)": 1,
        "kept though across a sentence end": 1,
    }
