import json

import numpy as np
import pytest

from anaphor import AnaphorError
from anaphor.training.corpora.questions import Question, read_questions
from anaphor.training.tasks.overlap import ScoredTexts
from anaphor.training.tasks.questions import QuestionSet

PASSAGE = "Lena met Omar. Later Lena left."


@pytest.fixture
def read(tmp_path):
    def questions(content):
        (tmp_path / "qa.json").write_text(content, encoding="utf-8-sig")
        return read_questions(str(tmp_path / "qa.json"))

    return questions


def file_with(*answers):
    asked = {"question": "Who?", "answers": [{"text": text, "answer_start": start} for text, start in answers]}
    return json.dumps({"data": [{"paragraphs": [{"context": PASSAGE, "qas": [asked]}]}]}, indent=1)


def test_an_answer_with_a_wrong_offset_moves_to_its_nearest_place(read):
    assert read(file_with(("Omar", 9), ("Lena", 19))) == [Question(PASSAGE, "Who?", [(9, 13), (21, 25)])]
    assert read(file_with())[0].answers == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (file_with(("Ravi", 0)), ": the answer 'Ravi' to 'Who\\?' is not in its passage"),
        (file_with().replace('"qas"', "qas"), ":7: not valid JSON"),
        (file_with().replace("context", "text"), ": not in SQuAD's form at data.0.paragraphs.0.context"),
        (file_with().replace("Who?", " "), ": the question ' ' is blank"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(AnaphorError, match=f"qa.json{cause}"):
        read(content)


def numbered(count):
    passages = [" ".join(f"w{number}x{word}" for word in range(15)) for number in range(count)]
    return [Question(passage, text, [(0, 2)]) for passage in passages for text in ("Who?", "What?")]


def test_a_tenth_of_the_passages_is_held_out_and_scored_texts_are_left_out():
    questions = numbered(21)
    kept = QuestionSet.of("qa", questions, ScoredTexts([f"As they say: {questions[0].passage.upper()[:-6]}"]))
    assert kept.held_out.documents == questions[20:22] + questions[40:]
    assert kept.train.documents == questions[2:20] + questions[22:40]


def test_some_questions_get_another_passage_and_no_answer():
    kept = QuestionSet.of("qa", numbered(200), ScoredTexts([]))
    examples = kept.examples(np.random.default_rng(0))
    assert len(examples) == len(kept.train.documents)
    assert 0.1 < sum(not example.answers for example in examples) / len(examples) < 0.2
    assert all(example in kept.train.documents for example in examples if example.answers)


def test_the_real_quoref(corpora_dir):
    assert len(read_questions("quoref", corpora_dir("quoref"))) == 2418
