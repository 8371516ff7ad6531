from dataclasses import replace

import pytest

from anaphor.configuration.errors import AnaphorError
from anaphor.pipelines.formats.documents import format_document, read_documents, read_located

ONTONOTES = """\
#begin document (bc/show/00/show_0001); part 000
bc/show/00/show_0001   0   0   Marta  NNP  (TOP(S(NP*)  -     -  -  Ana_Ruiz  (PERSON)  (ARG0*)  (7)
bc/show/00/show_0001   0   1    lost  VBD         (VP*  lose  01 1  Ana_Ruiz         *     (V*)  -
bc/show/00/show_0001   0   2     her  PRP$        (NP*  -     -  -  Ana_Ruiz         *  (ARG1*   (2|(7)
bc/show/00/show_0001   0   3     key  NN         *))))  -     -  -  Ana_Ruiz         *       *)  2)

bc/show/00/show_0001   0   0      It  PRP    (TOP(NP*))  -    -  -  -                *  (2)

#end document
#begin document (bc/show/00/show_0001); part 003
bc/show/00/show_0001   3   0     Yes  UH   (TOP(INTJ*))  -    -  -  Ben              *  -

#end document
"""
ROWS = [("Marta", "(7)"), ("lost", ""), ("#", ""), ("her", "(2|(7)"), ("key", "2)")]
TAGS = ["PROPN", "VERB", "SYM", "PRON", "NOUN"]
LAYOUTS = {
    "litbank": lambda n, word, mark: f"book\t0\t{n}\t{word}" + "\t_" * 8 + f"\t{mark}",
    "litbank, trimmed": lambda n, word, mark: (f"book\t0\t{n}\t{word}" + "\t_" * 8 + f"\t{mark}").strip(),
    "five columns, trailing tab": lambda n, word, mark: f"book\t0\t{n}\t{word}\t{mark or '-'}\t",
    "gum": lambda n, word, mark: f"{n}\t{word}\t" + (mark.replace("|", "").replace("7", "person-7") or "_"),
    "number, word, lemma and tags": lambda n, word, mark: (
        f"{n + 1}\t{word}\t{word.lower()}\t{TAGS[n]}\t_\t_\t{n // 2}\tdep\t_\tSpaceAfter=No\t_\t*\t{mark or '_'}"
    ),
    "word, speaker and name": lambda n, word, mark: f"{word}\tAna\t{'-' if n else '(P*)'}\t{mark or '-'}",
    "word and tag, empty last": lambda n, word, mark: f"{word}\t{TAGS[n]}\t{mark}",
    "word, offsets and tag": lambda n, word, mark: f"{word}\t{5 * n}\t{5 * n + 4}\t{TAGS[n]}\t{mark or '-'}",
    "document, number, word and tag": lambda n, word, mark: f"book {n} {word} {TAGS[n]} {mark or '-'}",
    "three numbers": lambda n, word, mark: f"book 0 1 {n} {word} {TAGS[n]} {mark or '-'}",
    "id, speaker and word": lambda n, word, mark: f"1-{n + 1}\tAna\t{word}\t{mark or '-'}",
    "names in the tenth column": lambda n, word, mark: (
        f"book 0 {n} {word} {TAGS[n]} * - - - {'-' if n else '(PER*)'} {mark or '-'}"
    ),
    "two columns": lambda n, word, mark: f"{word}\t{mark or '-'}",
    "two columns, empty last": lambda n, word, mark: f"{word}\t{mark}",
    "two columns, spaces": lambda n, word, mark: f"{word}  {mark or '-'}",
}


def test_ontonotes_keeps_parts_speakers_and_lines(save, mentions):
    first, second = read_located(save("show_0001.v4_gold_conll", ONTONOTES))
    assert (first.line, second.line) == (1, 10)
    assert first.document.id == "bc/show/00/show_0001"
    assert first.document.speakers == ["Ana_Ruiz", ""]
    assert first.document.sentence_starts == [0, 4]
    assert mentions(first.document) == [["Marta", "her"], ["her key", "It"]]
    assert format_document(second.document, "conll").startswith(ONTONOTES.splitlines()[9] + "\n")


def test_a_tree_is_read_in_order_without_automatic_copies_or_hidden_files(save, tmp_path):
    save("b/x.v4_gold_conll", ONTONOTES)
    save("b/x.v4_auto_conll", ONTONOTES)
    save("b/._x.v4_gold_conll", "junk")
    save("b/README", "junk")
    save("a/nameless.conll", "# begin document \n0\tHi\t_\n# end document\n")
    name = "bc/show/00/show_0001"
    assert [document.id for document in read_documents(tmp_path)] == ["nameless", name, f"{name}; part 003"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_column_layouts(read, mentions, layout):
    rows = [LAYOUTS[layout](number, *row) for number, row in enumerate(ROWS)]
    [document] = read("a.conll", "\n".join(["# a comment", *rows]))
    assert document.text == "Marta lost # her key"
    assert mentions(document) == [["Marta", "her"], ["her key"]]
    assert document.speakers == []


def test_a_document_of_one_word_has_the_columns_of_the_others(read):
    documents = ["1 Rain rain NOUN -", "1 It it PRON -\n2 stopped stop VERB -"]
    text = "".join(f"#begin document ({number})\n{rows}\n#end document\n" for number, rows in enumerate(documents))
    assert [document.text for document in read("a.conll", text)] == ["Rain", "It stopped"]


def test_masked_words_and_tags_before_words_are_not_taken_for_each_other(read):
    assert read("a.conll", "d 0 0 [WORD] PRP -\nd 0 1 [WORD] VBD -\n")[0].text == "[WORD] [WORD]"
    text = "Ana saw Ben leave town crying"
    rows = [f"{number} {'NV'[number % 2]} {word} -" for number, word in enumerate(text.split())]
    assert read("a.conll", "\n".join(rows))[0].text == text


def test_a_multiword_token_is_not_a_word_and_its_row_is_kept(save, mentions):
    rows = ["1\tPrès\tADV\t_", "2-3\tdu\t_\t_", "2\tde\tADP\t_", "3\tle\tDET\t(0", "4\tpont\tNOUN\t0)"]
    text = "\n".join(["#begin document (a)", *rows, "#end document\n"])
    [found] = read_located(save("a.conll", text))
    assert (found.document.text, mentions(found.document)) == ("Près de le pont", [["le pont"]])
    assert format_document(found.document, "conll", found.source) == text
    with pytest.raises(AnaphorError, match=":3: brackets belong on words"):
        read_documents(save("b.conll", text.replace("du\t_\t_", "du\t_\t(1)")))


def test_a_row_without_its_word_still_counts(read):
    assert read("a.conll", "0\ta\t_\n1\t\t_\n2\tb\t(1)\n")[0].forms == ["a", "_", "b"]


def test_repeated_spans_and_the_order_of_clusters_are_kept(read):
    [document] = read("a.conll", "a (9|(1)|(1)\nb 9)|(3)|(1)\n")
    assert document.clusters == [[(0, 3)], [(0, 1), (0, 1), (2, 3)], [(2, 3)]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a -\nb (1\nc -\n", r":2: .*'\(1' is never closed"),
        ("a -\nb 1)\n", ":2: .*never opened"),
        ("a -\nb 1\n", ":2: expected brackets"),
        ("a -\nb ((1)\n", ":2: expected brackets"),
        ("d 0 0 a -\nd 0 1 b\n", ":2: expected a word in column 4"),
        ("\n#begin document (a)\na -\n", ":2: .*no '#end document'"),
        ("#begin document (a)\na -\n#begin document (b)\nb -\n#end document\n", ":1: .*no '#end document'"),
        ("#begin document (a)\na -\n#end document\nb -\n#end document\n", ":5: .*no '#begin document'"),
        ("a -\n#end document\n", ":2: .*no '#begin document'"),
        ("\n", ":1: .*no documents"),
    ],
)
def test_bad_files(read, text, message):
    with pytest.raises(AnaphorError, match=rf"a\.conll{message}"):
        read("a.conll", text)


def rewritten(path, clusters):
    found = read_located(path)[0]
    return format_document(found.document.with_word_clusters(clusters), "conll", found.source)


def test_writing_changes_only_the_last_column(save):
    source = ONTONOTES.replace("part 000", "part 0 ").replace("\n\n", "\n\n# a comment\n", 1)
    written = rewritten(save("a.conll", source), [[(1, 3), (4, 5)]]).splitlines()
    expected = source.splitlines()[:10]
    for index, brackets in {1: "-", 2: "(0", 3: "0)", 4: "-", 7: "(0)"}.items():
        expected[index] = expected[index].rpartition(" ")[0] + " " + brackets
    assert written == expected


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if "trimmed" not in name])
def test_every_layout_is_kept(save, layout):
    def file_of(marks):
        rows = [LAYOUTS[layout](number, row[0], marks[number]) for number, row in enumerate(ROWS)]
        rows = [row.rstrip() for row in rows] if "trailing" in layout and marks[0] == "" else rows
        return "\n".join(["# begin document x", *rows, "#end document\n"])

    path = save("a.conll", file_of([mark for _, mark in ROWS]))
    assert rewritten(path, [[(1, 3)]]) == file_of(["", "(0", "0)", "", ""])
    if layout == "litbank":  # with its labels taken out
        assert rewritten(save("b.conll", file_of([""] * 5)), [[(1, 3)]]) == file_of(["", "(0", "0)", "", ""])


def test_rows_are_not_split_for_a_mention(save):
    [found] = read_located(save("a.conll", "antiwar -\n"))
    with pytest.raises(AnaphorError, match="between words"):
        format_document(replace(found.document, clusters=[[(4, 7)]]), "conll", found.source)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("stray", ["Scores of run 7", "-----", "\x1a", "#end document", '{"run": 7}', "# sent_id = 1"])
def test_lines_between_documents_are_ignored(read, stray):
    text = ONTONOTES.replace("#begin", f"{stray}\n#begin") + stray
    assert read("stray.conll", text) == read("clean.conll", ONTONOTES)


def test_rows_between_documents_are_counted(read):
    with pytest.warns(UserWarning, match=r"a\.conll:4: skipped 2 row"):
        assert len(read("a.conll", "#begin document (a)\na -\n#end document\nb -\nc (1)\n")) == 1


def test_ten_columns_are_not_taken_for_conllu(read, mentions):
    text = "1\t0\t0\tAna" + "\t_" * 6 + "\n1\t0\t1\tshe" + "\t_" * 5 + "\t(1)\n"
    assert mentions(read("a.key", text)[0]) == [["she"]]


def test_inceptions_export_is_read_and_named_after_its_folder(tmp_path):
    # Its writer pads columns, and leaves a `|` for each mention that only passes through a word.
    words = {"The": "(1|(2", "old": "|", "king": "|2)", "'s": "", "map": "1)", "was": "", "his": "(2)"}
    rows = [
        f"CURATION_USER   0 {number:3} {word:>10}     -    -    -   -   -     -     *  {'':10} {cell or '-'}"
        for number, (word, cell) in enumerate(words.items())
    ]
    for name in ("a.txt", "b.txt"):
        (tmp_path / "curation" / name).mkdir(parents=True)
        lines = ["#begin document (CURATION_USER); part 000", *rows, "", "#end document", ""]
        (tmp_path / "curation" / name / "CURATION_USER.conll").write_text("\n".join(lines), encoding="utf-8")
    first, second = read_documents(tmp_path / "curation")
    assert (first.id, second.id, first.speakers) == ("a.txt", "b.txt", [])
    mentions = [[first.text[start:end] for start, end in spans] for spans in first.clusters]
    assert mentions == [["The old king 's map"], ["The old king", "his"]]


@pytest.mark.parametrize(("folder", "ids"), [("gold", ["a", "b"]), ("v1.0", ["a", "b"]), ("x.txt", ["x.txt"] * 2)])
def test_only_a_folder_with_a_files_name_is_inceptions(tmp_path, folder, ids):
    path = tmp_path / "annotation" / folder
    path.mkdir(parents=True)
    for name in "ab":
        (path / f"{name}.conll").write_text(f"#begin document ({name}); part 000\nMarta\t(1)\n#end document\n")
    assert [document.id for document in read_documents(path)] == ids
