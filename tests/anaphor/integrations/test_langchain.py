import pytest

from tests import toy

splitters = pytest.importorskip("langchain_text_splitters")

from langchain_core.documents import Document  # noqa: E402

from anaphor.integrations.langchain import CoreferenceTransformer  # noqa: E402


def test_chunks_stand_alone_and_keep_what_the_splitter_gave(toy_model):
    splitter = splitters.RecursiveCharacterTextSplitter(
        [". "], keep_separator="end", chunk_size=26, chunk_overlap=0, add_start_index=True
    )
    documents = [Document(""), Document(toy.TEXTS[0], metadata={"source": "a.txt"})]
    chunks = CoreferenceTransformer(splitter, str(toy_model), runtime="torch").transform_documents(iter(documents))
    assert [each.page_content for each in chunks] == [
        "Marta met Ravi.",
        "Marta lost her key.",
        "Ravi didn’t find his boat.",
    ]
    expected = {"source": "a.txt", "start_index": 16, "original_text": "She lost her key.", "entities": ["Marta"]}
    assert chunks[1].metadata == expected
    assert documents[1] == Document(toy.TEXTS[0], metadata={"source": "a.txt"})


def test_a_splitter_by_headings_serves_too(toy_model):
    splitter = splitters.MarkdownHeaderTextSplitter([("#", "part")])
    document = Document("Marta met Ravi.\n\n#\n\nShe lost her key.\n\nThe rain went on.", metadata={"source": "a.md"})
    _, chunk = CoreferenceTransformer(splitter, str(toy_model), runtime="torch").split_documents([document])
    assert chunk.page_content == "Marta lost her key.\n\nThe rain went on."
    assert chunk.metadata.keys() == {"source", "part", "original_text", "entities"}
