from anaphor import Document
from anaphor.training.corpora.litbank_speech import SpokenNovel, as_printed
from anaphor.training.evaluation import read_labelled
from anaphor.training.train_speaker_ranker import accuracy, examples_in, fit


def test_the_ranker_learns_from_a_novel_as_printed():
    sentences = [["“", "Go", ",", "”", "said", "Mr.", "Bo", "."], ["“", "No", ",", "”", "said", "Mr.", "Cy", "."]]
    printed = "“Go,” said Mr. Bo.\n\n“No,” said Mr. Cy."
    document = as_printed(Document.from_sentences(sentences), "Chapter 1\n\n" + printed.replace("No", "_No_"))
    assert document.text.replace(" ", "") == printed.replace(" ", "")
    speakers = dict.fromkeys(range(4), 0) | dict.fromkeys(range(8, 12), 1)
    examples = list(examples_in(SpokenNovel(document, [[(5, 7)], [(13, 15)]], speakers)))
    weights = fit(examples)
    assert weights["in its tag"] > 0 > weights["no one"]
    assert accuracy(examples, weights) == 1


def test_mmc_is_scored_without_the_names_that_open_its_lines(tmp_path):
    rows = [f"s 0 0 {word} na na na na na {speaker} na na na (0)\n" for speaker, word in [("Ana", "I"), ("Bo", "You")]]
    (tmp_path / "mmc").mkdir()
    text = "#begin document (s); part 000\n" + "\n".join(rows) + "\n#end document\n"
    (tmp_path / "mmc" / "dev.english.v4_gold_conll").write_text(text)
    corpus = read_labelled("mmc", "dev", tmp_path, "utf-8")
    assert corpus.documents[0].text == "Ana: I\nBo: You\n"
    assert corpus.score([[[(0, 3), (5, 6), (11, 14)], [(7, 9)]]])["conll"] == 1
