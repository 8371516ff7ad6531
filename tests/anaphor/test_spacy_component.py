import multiprocessing
import pickle
import shutil
import signal
from importlib.metadata import entry_points

import pytest
import torch

from tests import toy
from tests.training.runs import LEARNED

spacy = pytest.importorskip("spacy")


def clusters(doc):
    return [[span.text for span in doc.spans[f"coref_clusters_{number + 1}"]] for number in range(len(doc.spans))]


def test_it_fills_spans_in_batches_and_survives_saving(toy_model, tmp_path, monkeypatch):
    assert "anaphor" in entry_points(group="spacy_factories").names
    nlp, model = spacy.blank("en"), shutil.copytree(toy_model, tmp_path / "model")
    component = nlp.add_pipe("anaphor", config={"model": str(model)})
    doc = nlp(toy.TEXTS[0])
    assert clusters(doc) == clusters(component(doc)) == LEARNED

    sizes, forward = [], component._pipeline._forward
    monkeypatch.setattr(
        component._pipeline, "_forward", lambda batch, **options: sizes.append(len(batch)) or forward(batch, **options)
    )
    assert list(map(clusters, nlp.pipe([toy.TEXTS[0], "", toy.TEXTS[0]], batch_size=2))) == [LEARNED, [], LEARNED]
    assert sizes == [2, 1]

    (read,) = spacy.tokens.DocBin().from_bytes(spacy.tokens.DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert clusters(read) == LEARNED and read.spans["coref_clusters_2"].attrs["representative"] == "Ravi"
    nlp.to_disk(tmp_path / "nlp")
    shutil.rmtree(model)
    assert clusters(spacy.load(tmp_path / "nlp")(toy.TEXTS[0])) == LEARNED


def test_bytes_carry_the_weights(toy_model, tmp_path):
    model = shutil.copytree(toy_model, tmp_path / "model")
    nlp = spacy.blank("en")
    nlp.add_pipe("anaphor", config={"model": str(model)})
    data = nlp.to_bytes()
    shutil.rmtree(model)
    read = spacy.lang.en.English.from_config(nlp.config).from_bytes(data)
    assert clusters(read(toy.TEXTS[0])) == LEARNED
    # The folder that the bytes were unpacked in is gone by now.
    component = pickle.loads(pickle.dumps(read.get_pipe("anaphor")))
    assert clusters(component(nlp.make_doc(toy.TEXTS[0]))) == LEARNED
    read.to_disk(tmp_path / "nlp")
    assert clusters(spacy.load(tmp_path / "nlp")(toy.TEXTS[0])) == LEARNED


@spacy.Language.component("die_if_stuck")
def die_if_stuck(doc):
    """So that a worker that hangs fails the test, and does not outlive it."""
    if multiprocessing.parent_process():
        signal.alarm(60)
    return doc


@pytest.mark.skipif(multiprocessing.get_all_start_methods()[0] != "fork", reason="workers are not forked here")
@pytest.mark.parametrize(("runtime", "has_run"), [("onnx", True), ("torch", False)])
def test_workers_do_not_wait_for_their_parents_threads(runtime, has_run, two_threads):
    nlp = spacy.blank("en")
    nlp.add_pipe("die_if_stuck")
    nlp.add_pipe("anaphor", config={"runtime": runtime, "device": "cpu"})
    text = "Marta lost her key. She looked for it everywhere."
    torch.ones(2**20).sum()  # starts the threads
    if has_run:
        nlp(text)
    docs = list(nlp.pipe([text] * 2, n_process=2, batch_size=1))
    assert [clusters(doc) for doc in docs] == [[["Marta", "her", "She"], ["her key", "it"]]] * 2
    assert torch.get_num_threads() == 2


def described(doc):
    return {key: [(span.text, span.label_, span.id_) for span in group] for key, group in doc.spans.items()}


def test_resolved_text_types_and_speakers_survive_workers_and_docbin():
    nlp = spacy.blank("en")
    nlp.add_pipe("die_if_stuck")
    nlp.add_pipe("anaphor", config={"resolve": True, "speech": True, "runtime": "torch", "device": "cpu"})
    texts = ['"I am cold," said Marta. She shut the door.', "It rains.", ""]
    # The workers come first, so that this process has none of their strings.
    is_forked = multiprocessing.get_all_start_methods()[0] == "fork"
    docs = list(nlp.pipe(texts, n_process=2 if is_forked else 1, batch_size=1))
    stored = spacy.tokens.DocBin().from_bytes(spacy.tokens.DocBin(docs=docs).to_bytes())
    for story, plain, empty in (docs, stored.get_docs(spacy.blank("en").vocab)):
        assert story._.resolved_text == '"I am cold," said Marta. Marta shut the door.'
        assert described(story) == {
            "coref_clusters_1": [(text, "person", "coref_clusters_1") for text in ("I", "Marta", "She")],
            "coref_replacements": [("She", "Marta", "coref_clusters_1")],
            "coref_speech": [('"I am cold,"', "Marta", "coref_clusters_1")],
        }
        assert (plain._.resolved_text, empty._.resolved_text) == ("It rains.", "")
    assert nlp.make_doc("Unread.")._.resolved_text is None
