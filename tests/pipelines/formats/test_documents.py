import os
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from anaphor.configuration.errors import AnaphorError
from anaphor.pipelines.formats.documents import format_document, read_documents, write_documents
from anaphor.pipelines.formats.files import read_text
from anaphor.pipelines.text.document import Document

FORMATS = ["conll", "conllu", "jsonl", "e2e"]
WORD_FORMATS = ["conll", "conllu", "e2e"]
SAMPLE = replace(
    Document.from_sentences([["Zoë", "lost", "her", "key"], ["It", "sank"]], ["Ana", "Ben"]), id="sample"
).with_word_clusters([[(0, 1), (2, 3)], [(2, 4), (4, 5)]])
AWKWARD = [*"#_-|\\()= \t\n\r\u00a0\u200b\u2028\ufeff", "Ana", "didn’t", ". ", "\n\n", "(1)", "#end document"]


@st.composite
def documents(draw):
    text = "".join(draw(st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=25)))
    document = Document.from_text(text)
    name = draw(st.sampled_from(["", "a", "my file (2).txt", "#1", "x; part 003", "x; part 000", "a = b"]))
    # Cut by whitespace again, as a combining mark can take a space into its word.
    edges = [index for index, form in enumerate(document.forms) if form.split() == [form]]
    clusters = []
    if edges and len(edges) == len(document.words):
        spans = st.tuples(*[st.sampled_from(edges)] * 2).map(lambda pair: (min(pair), max(pair) + 1))
        for cluster in draw(st.lists(st.lists(spans, min_size=1, max_size=4), max_size=4)):
            clusters.append([(a, b) for a, b in cluster if not any(c < a < d < b for c, d in cluster)])
    return replace(document, id=name).with_word_clusters(clusters)


def word_clusters(document):
    return sorted(sorted(map(document.word_range, spans)) for spans in document.clusters)


@pytest.mark.parametrize("format", FORMATS)
@settings(
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(originals=st.lists(documents(), min_size=1, max_size=2))
def test_what_is_written_reads_back(tmp_path, format, originals):
    write_documents(originals, tmp_path / "out", format)
    for original, copy in zip(originals, read_documents(tmp_path / "out"), strict=True):
        assert (copy.id, word_clusters(copy)) == (original.id, word_clusters(original))
        assert " ".join(copy.forms).split() == " ".join(original.forms).split()
        if format == "conllu" and original.words:
            assert copy.text == original.text
        if format == "jsonl":
            assert copy == original


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\t", "    "),
        lambda text: "\n\n" + text.replace("\n\n", "\n \t\n\n").replace("\n", " \n") + "\n",
        str.rstrip,
    ],
)
def test_files_as_users_save_them(read, format, resave):
    assert read("no_suffix", resave(format_document(SAMPLE, format))) == [SAMPLE]


@pytest.mark.parametrize("format", WORD_FORMATS)
def test_a_word_is_split_for_a_mention_inside_it(read, mentions, format):
    document = replace(Document.from_text("antiwar talk. Go"), clusters=[[(4, 7)]])
    [copy] = read("out", format_document(document, format))
    assert copy.forms == ["anti", "war", "talk", ".", "Go"]
    assert (mentions(copy), copy.sentence_starts) == ([["war"]], [0, 4])


@pytest.mark.parametrize("format", WORD_FORMATS)
def test_a_mention_is_never_moved_nor_a_word_dropped(format):
    with pytest.raises(AnaphorError, match=r"'sample'.*between words"):
        format_document(replace(SAMPLE, clusters=[[(0, 4)]]), format)
    with pytest.raises(AnaphorError, match="word 1 is blank"):
        format_document(Document.from_sentences([["a", " "]]), format)


@pytest.mark.parametrize("name", ["out.conll", "out.conllu"])
def test_crossing_mentions_are_refused_and_the_old_file_stays(save, tmp_path, name):
    path = save(name, "old")
    with pytest.raises(AnaphorError, match="cross"):
        write_documents([SAMPLE, SAMPLE.with_word_clusters([[(0, 2), (1, 3)]])], path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_written_files_respect_the_umask(tmp_path):
    before = os.umask(0o027)
    try:
        write_documents([SAMPLE], tmp_path / "out.jsonl")
    finally:
        os.umask(before)
    assert (tmp_path / "out.jsonl").stat().st_mode & 0o777 == 0o640


def test_text_keeps_its_newlines(save):
    assert read_text(save("a.txt", "\ufeffa\r\nb")) == "a\r\nb"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_must_be_named(save, encoding):
    path = save("a.conll", format_document(SAMPLE, "conll"), encoding)
    assert read_documents(path, encoding=encoding) == [SAMPLE]
    with pytest.raises(AnaphorError, match=r"a\.conll:\d: .*--encoding"):
        read_documents(path)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda folder: read_documents(folder / "a.conll"), "no such file"),
        (lambda folder: read_documents(folder), "no file in this folder"),
        (lambda folder: read_documents(folder, format="xml"), "conll, conllu, jsonl, e2e"),
        (lambda folder: read_text(folder), "cannot be read"),
        (lambda folder: read_text(__file__, "utf-9"), "unknown --encoding"),
        (lambda folder: write_documents([], folder / "a.txt"), "name a format"),
        (lambda folder: write_documents([], folder / "absent" / "a.conll"), "cannot be written"),
    ],
)
def test_bad_paths_and_options(tmp_path, action, message):
    with pytest.raises(AnaphorError, match=message):
        action(tmp_path)


def test_a_folder_gives_a_compressed_file_once(tmp_path):
    for name in ["a.conll", "a.conll.gz", "b.ndjson.gz"]:
        write_documents([SAMPLE], tmp_path / name)
    assert read_documents(tmp_path) == [SAMPLE] * 2


def test_a_table_is_not_taken_for_conll(read):
    with pytest.raises(AnaphorError, match=r"a\.csv: .*use JSON lines"):
        read("a.csv", "text,clusters\nAna left,[]\n")
