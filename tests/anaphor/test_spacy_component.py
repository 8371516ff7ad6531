import shutil
from importlib.metadata import entry_points

import pytest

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
