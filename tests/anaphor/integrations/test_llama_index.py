import pickle

import pytest

from tests import toy

pytest.importorskip("llama_index.core")

from llama_index.core import Document
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.schema import MetadataMode

from anaphor.integrations.llama_index import CoreferenceNodeParser

RESOLVED = ["Marta met Ravi.", "Marta lost her key.", "Ravi didn’t find his boat."]


def parser_for(model, size):
    splitter = SentenceSplitter(chunk_size=size, chunk_overlap=0, tokenizer=str.split)
    return CoreferenceNodeParser(parser=splitter, model=str(model), options={"runtime": "torch"})


def test_nodes_stand_alone_and_keep_their_place(toy_model):
    document = Document(text=toy.TEXTS[0])
    parser = parser_for(toy_model, 5)
    first, second, _ = nodes = parser.get_nodes_from_documents([document])
    assert [node.get_content(MetadataMode.EMBED) for node in nodes] == RESOLVED
    assert second.get_content(MetadataMode.LLM) == RESOLVED[1]
    assert second.metadata == {"original_text": "She lost her key.", "entities": ["Marta"]}
    assert document.text[second.start_char_idx : second.end_char_idx] == "She lost her key."
    assert (second.ref_doc_id, second.prev_node.node_id) == (document.doc_id, first.node_id)
    assert document.metadata == {} and document.excluded_embed_metadata_keys == []
    assert pickle.loads(pickle.dumps(parser)).model == parser.model  # as for an ingestion pipeline's workers


def test_an_ingestion_pipelines_cache_tells_splitters_apart(toy_model):
    documents = [Document(text=toy.TEXTS[0])]
    small = IngestionPipeline(transformations=[parser_for(toy_model, 5)])
    large = IngestionPipeline(transformations=[parser_for(toy_model, 50)], cache=small.cache)
    assert [node.text for node in small.run(documents=documents)] == RESOLVED
    assert [node.text for node in large.run(documents=documents)] == [toy.TEXTS[0]]
