import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anaphor import Document
from anaphor.pipelines.entities.results import spans_of
from anaphor.pipelines.text.prose import Prose
from tests import toy
from tests.results import phrases


def read(text, given_spans=()):
    """The sentences that a model reads, with code in ⟨⟩."""
    prose = Prose.of(Document.from_text(text), given_spans)
    forms = [f"⟨{form}⟩" if at in prose.code else form for at, form in enumerate(prose.in_place.forms)]
    return " | ".join(" ".join(forms[start:end]) for start, end in prose.in_place.sentence_ranges)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeff# Falcon #\r\nIt parses", "Falcon . | It parses"),
        ("Falcon\n======\nit parses", "Falcon . | it parses"),
        ("---\ntitle: It\n---\nAna left.", "Ana left ."),
        ("Run this:\n```sh\nrun it\n```\nand wait", "Run this : | and wait"),
        ("1. Run\n   ~~~sh\n   Run it.\n   ~~~\n2. Wait", "1 . Run | 2 . Wait"),
        ("Run:\n\n    docker run -it ubuntu\n\nWait.", "Run : | Wait ."),
        ("Try:\n>>> f(it)\n3\n\nWait.", "Try : | Wait ."),
        ("Usage\n~~~~~\n\nUse ``f(x)``.\n\nMore\n~~~~\n\nWait.", "Usage . | Use ⟨f(x)⟩ . | More . | Wait ."),
        ("Note\n\n    Ana wrote `f(x)`.\n\n    y = f(x)\n", "Note | Ana wrote ⟨f(x)⟩ ."),
        ("Tom &amp; Ana", "Tom & Ana"),
        ("Ren&eacute;e&rsquo;s AT&amp;T didn&#39;t&#160;&#x2014; &nope;", "Renée ’s AT&T did n't — ⟨&nope;⟩"),
        ("&lt;b&gt;Ana &#42;left&#42; `&amp;`", "< b > Ana * left * ⟨&amp;⟩"),
        ("- one\n- [x] two\n  * three", "one | two | three"),
        ("| a | b |\n|---|---|\n| `x|y` | it |", "a | b | ⟨x|y⟩ | it"),
        ("Use ``a ` b`` or :func:`c.d`.", "Use ⟨a ` b⟩ or ⟨c.d⟩ ."),
        ("_She_ **saw *Ana's* cat** ~~go~~", "She saw Ana 's cat go"),
        ('[![a](b.svg)](c) See [the **map**](a_(b).md "T")[^1].', "See the map ."),
        ("See [it][1], [map] and [that][].\n\n[1]: a\n[map]: b\n[that]: c", "See it , map and that ."),
        (
            "See <https://a.example/b>, (http://a.example/c,d).",
            "See ⟨<https://a.example/b>⟩ , ( ⟨http://a.example/c,d⟩ ) .",
        ),
        ("<p>Ana<br>saw <b>it</b><!-- x --></p><p>Use <code>it</code></p>", "Ana saw it | Use ⟨it⟩"),
        ("Bob wrote\n> > is it\n> > here\n> yes", "Bob wrote | is it here | yes"),
    ],
)
def test_markup_is_hidden(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "    Marta met Ravi (her cousin).\n    She waved.",
        "    the cat sat\n    it licked its paw\n",
        "Call 1\n\n\ti met marta today and she lost her key\n\tyeah she did",
        "Ana wrote `hello and left. He said don`t go.",
        "\tIt was late\n\n\tShe left",
        "Ana left.\n\n~~~\n\nShe came back.\n\n~~~\n\nShe sat.",
        "Ana left.\n```\nShe came back, and sat down.",
        "`Come here,' said Ana. `Now.'",
        "`` Come here , '' said Ana . `` Now . ''",
        "She is a chemist.[1][2] He paid 2*3*4 or $5 for my_old_map [sic].",
        "<ana> hi\n<bob> is 3 < 4 > 2?",
        "Install it by typing the next line\n\nthen wait.\nOne.\nTwo.",
        "hi there, how have you all been\n\nOk\n\nsee you",
    ],
)
def test_plain_text_is_read_whole(text):
    document = Document.from_text(text)
    assert Prose.of(document).in_place == document


def test_the_full_stop_after_a_heading_is_in_no_mention():
    prose = Prose.of(Document.from_text("# Falcon\nIt parses\n# Why?\n# End"))
    assert prose.in_place.forms == ["Falcon", ".", "It", "parses", "Why", "?", "End"]
    assert [prose.may_be_mention(words) for words in [(0, 1), (0, 2), (1, 3)]] == [True, False, False]


def test_given_words_are_never_markup():
    document = Document.from_sentences([["#", "*it*", "`", "a", "`"]])
    assert Prose.of(document).in_place == document


def test_a_given_span_is_read_even_within_code():
    text = "Ana ran\n\n```\nprint(it)\n```\n\n`a b`"
    assert (19, 21) in Prose.of(Document.from_text(text), [(19, 21)]).in_place.words
    assert read(text, [(29, 30)]) == "Ana ran | ⟨a⟩ ⟨ b⟩"


LETTER = "\n\n".join(
    textwrap.fill(f'{toy.story(seed)["text"]} "I lost my coat," Ravi said to all of the people there.', 44)
    for seed in range(4)
)


@pytest.mark.parametrize(
    "laid_out",
    [
        textwrap.indent(LETTER, "> ", lambda _: True),
        textwrap.indent(LETTER, ">>> ", lambda _: True).replace("\n", "\r\n"),
        LETTER.replace("\n", "\n\n"),
        LETTER.replace("\n", "\r\r\n"),
        textwrap.indent(LETTER.replace("\n", "\n\n"), "> ", lambda _: True),
    ],
    ids=["quoted", "quoted thrice", "double-spaced", "converted twice", "both"],
)
def test_layout_changes_nothing(toy_pipeline, laid_out):
    assert read(laid_out) == read(LETTER)
    results = toy_pipeline([laid_out, LETTER], batch_size=1)
    scores = [[mention["score"] for each in result["clusters"] for mention in each["mentions"]] for result in results]
    assert scores[0] == scores[1] != []


@pytest.mark.parametrize(("opening", "closing"), [("&quot;", "&quot;"), ("&ldquo;", "&rdquo;"), ("&#39;", "&#39;")])
def test_a_character_reference_is_read_as_its_character_and_lies_whole_in_its_word(opening, closing):
    text = f"<p>{opening}I can&rsquo;t,{closing} said &Eacute;lo&iuml;se to Ren&eacute;."
    document = Prose.of(Document.from_text(text)).in_place
    written = [text[start:end] for start, end in document.words]
    assert written == [
        opening,
        "I",
        "ca",
        "n&rsquo;t",
        ",",
        closing,
        "said",
        "&Eacute;lo&iuml;se",
        "to",
        "Ren&eacute;",
        ".",
    ]
    assert document.forms[-4:] == ["Éloïse", "to", "René", "."]
    assert document.quotations == [(0, 6)]


def test_code_is_no_mention_unless_it_is_given(toy_pipeline):
    text = toy.TEXTS[0].replace("Marta", "`Marta`")
    assert phrases(toy_pipeline(text)) == [["Ravi", "He", "his"], ["She", "her"]]
    assert spans_of(toy_pipeline({"text": text, "mentions": [[1, 6], [18, 21]]})) == [[(1, 6), (18, 21)]]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.data())
def test_any_text_keeps_its_offsets_and_its_given_spans(data):
    pieces = [*"*_`#>|[]()\n\r \t-", "Ana", "it", "```\n", "\n\n", "<b>", "<p>", "](a)", "---\n", "http://a.b"]
    pieces += ["&amp;", "&rsquo;", "&#10;"]
    document = Document.from_text(text := "".join(data.draw(st.lists(st.sampled_from(pieces), max_size=30))))
    spans = data.draw(st.lists(st.sampled_from(document.words), max_size=2)) if document.words else []
    prose = Prose.of(document, spans)
    words = prose.in_place.words
    assert len(prose.in_place.text) == len(text) and len(words) == len(prose.clean.words)
    offsets = [offset for word in words for offset in word]
    assert offsets == sorted(offsets) and all(start < end for start, end in words)
    for first, end in map(prose.in_place.word_range, spans):
        assert first < end
