import gzip
import io
import json
import lzma
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from anaphor import AnaphorError
from anaphor.cli import _parser
from anaphor.jobs.fields import with_result
from anaphor.jobs.folders import list_files
from anaphor.jobs.inputs import read_items
from tests import toy
from tests.results import phrases, records

ROWS = [{"n": "007", "body": 'Marta said "hi", twice.\nShe left.'}, {"n": "8", "body": ""}, {"n": "9", "body": "Zoë"}]
CSV = 'n,body\n007,"Marta said ""hi"", twice.\nShe left."\n8,\n9,Zoë\n'
JSON_LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def separated(by):
    return CSV.replace(",", by).replace(f"{by} twice", ", twice")


def parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


def docx():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<w:t>Marta left.</w:t>")
    return file.getvalue()


@pytest.fixture
def read(tmp_path, monkeypatch):
    """The items of a file, or of standard input, and its errors as strings."""
    monkeypatch.chdir(tmp_path)

    def items(name, content, *options):
        content = content.encode() if isinstance(content, str) else content
        if name == "-":
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
        else:
            Path(name).write_bytes(content)
        found = read_items([name], _parser().parse_args(["predict", name, *options]))
        return [str(item) if isinstance(item, AnaphorError) else item for item in found]

    return items


def texts(items):
    return [item if isinstance(item, str) else item.request.document.text for item in items]


FORMS = {
    "clean": ("a.csv", CSV),
    "mark and blank rows": ("a.CSV", "\ufeff" + CSV.replace("\n8", "\r\n\r\n,\r\n8")),
    "semicolons": ("a.csv", separated(";")),
    "note to Excel": ("a.csv", "sep=;\n" + separated(";")),
    "title": ("a.csv", "Posts of May,\n\n" + CSV),
    "spaces": ("a.csv", separated(", ")),
    "empty columns": ("a.csv", CSV.replace("body\n", "body,,\n").replace("Zoë", "Zoë,,")),
    "tsv": ("a.tsv", separated("\t")),
    "tabs in .txt": ("a.txt", separated("\t")),
    "csv.gz": ("a.csv.gz", gzip.compress(CSV.encode())),
    "ndjson": ("a.ndjson", JSON_LINES),
    "jsonl.xz": ("a.jsonl.xz", lzma.compress(JSON_LINES.encode())),
    "json.gz": ("a.json.gz", gzip.compress(json.dumps(ROWS, indent=1).encode())),
    "records in .log": ("a.log", JSON_LINES),
    "parquet": ("a.parquet", parquet(ROWS)),
    "piped records": ("-", "\n" + JSON_LINES),
    "piped array": ("-", json.dumps(ROWS, indent=1)),
    "piped csv": ("-", CSV),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_row_is_a_document_and_keeps_its_cells(read, form):
    items = read(*FORMS[form], "--text-field", "body")
    assert texts(items) == [row["body"] for row in ROWS]
    assert [item.fields for item in items] == ROWS


def test_the_text_column_is_found_or_asked_for(read):
    assert texts(read("a.csv", "Text\n" + "a " * 70_000 + "\nb\n")) == ["a " * 70_000, "b"]
    assert texts(read("a.parquet", parquet([{"Text": "a"}, {"Text": None}]))) == ["a", ""]
    assert texts(read("-", '{"text": "a"}\n{"text": "b"}\n')) == ["a", "b"]
    assert texts(read("-", '{\n "text": "a"\n}\n')) == texts(read("-", '[{"text": "a"}]')) == ["a"]
    for name, content in [("a.csv", "n,type,body\n1,text,a\n2,text,b\n"), ("a.parquet", parquet(ROWS))]:
        (error,) = read(name, content)
        assert "'body'] with --text-field" in error
    assert "several columns" in read("a.csv", "text,text\na,b\n")[0]
    assert read("a.csv", "n,text,n\n1,a,2\n")[0].fields == {"n": "1", "text": "a", "n.1": "2"}


def test_a_tsv_file_that_quotes_nothing_keeps_its_rows_apart(read):
    rows = ['"Go," said Marta.', '"Stay here', "Ravi left.", 'He is 6 feet 2"', '"Never closed']
    assert texts(read("a.tsv", "n\ttext\n" + "".join(f"1\t{row}\n" for row in rows))) == rows


def test_a_bad_row_is_reported_at_its_line(read):
    found = texts(read("a.csv", b'n,text\n1,"a\nb"\n2,c, d\n3\n4,\xe9\n5,e\n6,"f\n7,g\n'))
    assert [each.split()[0] if ":" in each else each for each in found] == [
        *["a\nb", "a.csv:4:", "a.csv:5:", "a.csv:6:", "e", "a.csv:8:"]
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "Marta left.".encode("utf-16-le"), "--encoding utf-16-le"),
        ("-", "Marta left.".encode("utf-16-be"), "--encoding utf-16-be"),
        ("a.txt", "Марта ушла, и он тоже.".encode("utf-16-le"), "--encoding utf-16-le"),
        ("a.jsonl", JSON_LINES.encode("utf-16-le"), "--encoding utf-16-le"),
        ("a.conll", "Al (1)\n".encode("utf-16-le"), "--encoding utf-16-le"),
        ("a.csv", CSV.encode("utf-16"), "UTF-16 text; add --encoding utf-16"),
        ("a.txt", b"Marta left.\n" * 99 + "So did Ravi.".encode("utf-16-le"), "a.txt:100: NUL"),
        ("a.pdf", b"%PDF-1.4\n1 0 obj\n", "a PDF file"),
        ("-", b"%PDF-1.7\n%\xe2\xe3\n", "a PDF file"),
        ("a.docx", docx(), ".docx"),
        ("a.csv", docx(), ".xlsx"),
        ("a.rtf", rb"{\rtf1\ansi Marta left.}", "an RTF file"),
        ("a.bin", b"\x7fELF\2\1\1\0\0\0\0", "a binary file"),
        ("-", gzip.compress(b"Marta"), "compressed"),
        ("a.txt.gz", gzip.compress(b"Marta left.")[:-9], "cannot be read"),
        ("a.txt.gz", b"Marta left.", "Not a gzipped file"),
        ("a.parquet", parquet(ROWS)[:-20], "cannot be read as Parquet"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_what_is_not_text_gets_its_cause(read, name, content, cause, encoding):
    (error,) = read(name, content, "--encoding", encoding)
    assert cause in error


def test_a_stray_nul_or_brace_is_still_text(read):
    for text in ("Marta\0 left.", "{Laughs} Marta left. {Music}", "[1] Marta left."):
        assert texts(read("-", text)) == [text]


def test_the_advised_encoding_reads_the_file(read):
    assert texts(read("a.txt", "Zoë left.\r\n".encode("utf-16-be"), "--encoding", "utf-16-be")) == ["Zoë left.\r\n"]
    assert texts(read("a.csv", "text\nZoë\n".encode("utf-16"), "--encoding", "utf-16")) == ["Zoë"]


def test_a_records_own_fields_are_neither_read_nor_lost(run):
    own = [
        {"mentions": [], "query": "rain", "speakers": ["Al", "Bo", "Cy"], "id": 1.5},
        {"mentions": ["@bo"], "query": ["a", "b"], "speakers": 2, "words": 12, "sentences": 3, "id": {"a": 1}},
        {"mentions": [{"start": 0, "end": 5, "username": "m"}], "words": [], "sentences": ["Marta met Ravi."]},
        {"mentions": [1234, 5678], "clusters": [4, 7]},
    ]
    toy.write_records(Path("a.jsonl"), [{"text": toy.TEXTS[0]} | fields for fields in [{}, *own]])
    status, printed, errors = run("a.jsonl")
    plain, *results = records(printed)
    assert (status, errors) == (0, "") and len(phrases(plain)) == 2
    own[3]["input_clusters"] = own[3].pop("clusters")
    assert results == [plain | fields for fields in own]


def test_a_result_replaces_only_an_earlier_result():
    result = {"text": "a", "language": "en", "clusters": []}
    once = with_result({"text": "title", "language": "English"}, result)
    assert once == {"input_text": "title", "input_language": "English", **result}
    assert with_result(once | {"resolved_text": "stale"}, result) == once


def test_a_folder_counts_what_it_skips(read):
    Path("in/deep").mkdir(parents=True)
    Path("in/link").symlink_to(Path("in/deep").resolve())
    for name in ("a.pdf", "deep/b.PDF"):
        Path("in", name).touch()
    with pytest.raises(AnaphorError, match=r"skipped 3 of 3 files \(2 \.pdf, 1 linked folder\)"):
        list_files(["in"])
    Path("in/index.csv").write_text("file,year\nc.txt.gz,1999\n")
    Path("in/c.txt.gz").write_bytes(gzip.compress(b"Marta"))
    with pytest.warns(UserWarning) as caught:
        assert texts(read_items(list_files(["in"]), _parser().parse_args(["predict", "in"]))) == ["Marta"]
    assert "skipped 3 of 5 files" in str(caught[0].message) and "index.csv" in str(caught[1].message)
