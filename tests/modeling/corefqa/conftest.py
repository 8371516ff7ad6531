import pytest
from transformers import AutoTokenizer

from anaphor import CorefQAModel, Document
from anaphor.pipelines.features.queries import QueryFeaturizer
from anaphor.pipelines.runtimes.tensors import as_tensors


@pytest.fixture
def untrained(tiny_encoder):
    def build(architecture="bert", **settings):
        settings = {"head_size": 32, "window_size": 40, "max_query_tokens": 12, "max_mention_width": 4} | settings
        return CorefQAModel.from_encoder(tiny_encoder(architecture), **settings).eval()

    return build


@pytest.fixture(scope="session")
def tokenizer(tiny_encoder):
    return AutoTokenizer.from_pretrained(tiny_encoder())


@pytest.fixture(scope="session")
def featurize(tiny_encoder):
    def batch_of(*documents, architecture="bert"):
        featurizer = QueryFeaturizer(AutoTokenizer.from_pretrained(tiny_encoder(architecture)), 40)
        documents = [Document.from_text(each) if isinstance(each, str) else each for each in documents]
        return as_tensors(featurizer.collate([featurizer.encode(document) for document in documents]))

    return batch_of
