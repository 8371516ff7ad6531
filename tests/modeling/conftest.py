import pytest
import torch
from transformers import AutoTokenizer

from anaphor import Document
from anaphor.pipelines.features.words import Featurizer
from anaphor.pipelines.runtimes.tensors import as_tensors


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def featurize(tiny_encoder):
    def batch_of(*texts, architecture="bert", window_size=32):
        featurizer = Featurizer(AutoTokenizer.from_pretrained(tiny_encoder(architecture)), window_size)
        return as_tensors(featurizer.collate([featurizer.encode(Document.from_text(text)) for text in texts]))

    return batch_of
