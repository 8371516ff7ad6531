import json
import re
from functools import cache

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import pipeline

from anaphor import AnaphorError, Document, checkpoint, original_span, resolved_span
from anaphor.pipelines.entities.results import Prediction, build_result
from anaphor.pipelines.entities.rewriting.link_paths import path_scores
from anaphor.pipelines.entities.rewriting.replacements import ReplacementFinder
from anaphor.pipelines.entities.rewriting.rewrite import rewrite
from anaphor.pipelines.languages.word_tags import WordTags
from anaphor.pipelines.runtimes.tensors import as_tensors
from anaphor.pipelines.text.requests import Request
from tests import toy
from tests.conftest import SHARED


@cache
def default():
    return pipeline("coreference", model=checkpoint("span-small-en"), device="cpu", runtime="torch", resolve=True)


@torch.no_grad()
def tags_of(prose):
    model, featurizer = default().model, default().featurizer
    batch = as_tensors(featurizer.collate([featurizer.encode(prose.in_place)]))
    return WordTags(model.config.word_tags, model.tag_words(model.read(batch), batch).numpy())


def rewritten(text, clusters, tagged):
    request = Request(Document.from_text(text))
    result = build_result(request, Prediction([[(*span, 1.0) for span in spans] for spans in clusters]), "en")
    return result | rewrite(result, ReplacementFinder(request.prose, tags_of(request.prose) if tagged else None))


def resolved(marked, tagged=True):
    """A mention is `⟨words⟩`, with its cluster's digit after it unless that is 0. The default model tags the words."""
    text, starts, clusters = "", [], {}
    for piece in re.split(r"(⟨|⟩\d?)", marked):
        if piece == "⟨":
            starts.append(len(text))
        elif piece.startswith("⟩"):
            clusters.setdefault(piece, []).append((starts.pop(), len(text)))
        else:
            text += piece
    return rewritten(text, clusters.values(), tagged)["resolved_text"]


def unmarked(marked):
    return re.sub(r"⟨|⟩\d?", "", marked)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("⟨Ines⟩ sold ⟨her⟩ map.  ⟨She⟩ left.\r\n", "Ines sold Ines's map.  Ines left.\r\n"),
        ("⟨Ines⟩ came. I told ⟨her⟩ the news, and thanked ⟨her⟩ warmly.", "Ines the news, and thanked Ines warmly."),
        ("⟨Ines⟩ won, and that made ⟨her⟩ proud.", "made Ines proud."),
        ("⟨Ines⟩ asked, but I gave ⟨her⟩ nothing.", "gave Ines nothing."),
        ("⟨Ines⟩ stood up, and we heard ⟨her⟩ sing.", "heard Ines sing."),
        ("⟨Ines⟩ wrote ⟨her⟩ will.", "wrote Ines's will."),
        ("⟨The twins⟩ hid ⟨their⟩ ball. ⟨They⟩ ran.", "The twins hid the twins' ball. The twins ran."),
        ("⟨The children⟩ said it was ⟨theirs⟩.", "it was the children's."),
        ("⟨The team⟩ lost ⟨their⟩ match.", "lost the team's match."),
        ("⟨James⟩ didn’t see ⟨his⟩ dog.", "see James’s dog."),
        ("⟨Omar's⟩ tea was cold, so ⟨he⟩ helped ⟨himself⟩.", "so Omar helped himself."),
        ("⟨The firm's⟩ sales rose, so ⟨it⟩ hired a clerk.", "so the firm hired a clerk."),
        ("⟨Ines⟩ met ⟨⟨her⟩ aunt⟩1. ⟨She⟩1 smiled.", "Ines met Ines's aunt. Ines's aunt smiled."),
        ("⟨A man who lost ⟨his⟩ hat⟩ ran. ⟨He⟩ fell.", "A man who lost his hat ran. The man fell."),
        ("⟨The\nold mill⟩ burned. ⟨It⟩ was empty.", "The\nold mill burned. The old mill was empty."),
        ("⟨Tom, Ann and the cook⟩ came. ⟨They⟩ left.", "came. Tom, Ann and the cook left."),
        ("⟨A tall, thin man⟩ came. ⟨He⟩ sat.", "came. The tall, thin man sat."),
        ("⟨Ines, a pilot⟩, came. ⟨She⟩ sat.", "came. Ines sat."),
        ("⟨Two men⟩ came, and ⟨they⟩ sat.", "and the two men sat."),
        ("⟨Students who cheat⟩ are caught, and ⟨they⟩ fail.", "and the students fail."),
        ("⟨One woman⟩ came, and ⟨she⟩ sat.", "and the woman sat."),
        ("“⟨Cara⟩,” I said. ⟨She⟩ slept.", "I said. Cara slept."),
        ("⟨Bo⟩ left. ⟨Ana⟩ came, ⟨Ana⟩ sat and ⟨Ana⟩ ate. ⟨She⟩ slept.", "ate. Ana slept."),
        ("⟨Ana Lind⟩ came. ⟨Lind⟩ sat and ⟨Lind⟩ ate. ⟨She⟩ slept.", "ate. Ana Lind slept."),
        ("⟨The coat I bought⟩ is warm. ⟨It⟩ is red.", "warm. The coat is red."),
        ("⟨A tall man with a scar on one cheek⟩ took ⟨his⟩ seat.", "took the tall man's seat."),
        ("⟨Sam⟩ is here. ⟨They⟩ will sing.", "here. Sam will sing."),
        ("That is new. ⟨psutil⟩ is a library. ⟨It⟩ is small.", "library. psutil is small."),
        ("Thanks. ⟨Marta⟩ will call. ⟨She⟩ is late.\n--\nTom", "Marta is late.\n--\nTom"),
        ("⟨An Li⟩ came. ⟨She⟩ left.", "came. An Li left."),
        ("⟨Bill⟩ paid the bill. Then ⟨he⟩ left.", "Then Bill left."),
        ("⟨Ansel⟩ is late. ⟨He⟩'s lost.", "Ansel's lost."),
        ("⟨eBay⟩ grew. ⟨It⟩ sells.", "grew. eBay sells."),
        ("We use ⟨spaCy⟩. ⟨It⟩ is fast.", ". spaCy is fast."),
        ("⟨WHO⟩ met on Monday. ⟨It⟩ warned of flu.", ". WHO warned of flu."),
        ("She left ⟨the US⟩ for ⟨its⟩ neighbour, Canada.", "for the US's neighbour, Canada."),
        ("⟨Ines⟩ is a chemist.[1] ⟨She⟩ teaches.", "[1] Ines teaches."),
        ("# ⟨Falcon⟩\n\n⟨It⟩ is a parser.", "# Falcon\n\nFalcon is a parser."),
        ("⟨The [old mill⟩](https://a.example/b) burned. ⟨It⟩ was empty.", "/b) burned. The old mill was empty."),
        ("⟨The **old** mill⟩ burned. See [⟨its⟩ story](a.md).", "See [the old mill's story](a.md)."),
        ("⟨Ana⟩ lost *⟨her⟩* key. _⟨She⟩_ cried.", "Ana lost *Ana's* key. _Ana_ cried."),
        ("> ⟨The old\n> mill⟩ burned. ⟨It⟩\n> was empty.", "burned. The old mill\n> was empty."),
    ],
)
def test_names_take_the_place_of_pronouns(marked, expected):
    assert resolved(marked).endswith(expected)


UNSAFE = [
    "⟨She⟩ lost ⟨her⟩ key.",
    "⟨Ines⟩: ⟨I⟩ am here.",
    "⟨The twins⟩ say ⟨they⟩'re late.",
    "⟨Ines⟩ says ⟨she⟩'ll come.",
    "⟨Nobody⟩ locks ⟨their⟩ door.",
    "⟨Every student⟩ needs ⟨his⟩ own pencil.",
    "⟨Jane⟩ came, and so did ⟨Lydia⟩. ⟨She⟩ sat.",
    "⟨One of the men⟩ lost ⟨his⟩ way.",
    "⟨The parser⟩ is small.\n\nimport ⟨it⟩\nreturn ⟨it⟩\n",
    "⟨The parser⟩ is small. Its languages are:\n\n- en\n- ⟨it⟩\n",
    "⟨The parser⟩ is small, and you may want to set lang: ⟨it⟩ in the file or to pass --lang ⟨it⟩ to the tool.",
    "⟨The list⟩ is long, so that we have to go through all of the rows with map { ⟨it⟩ * 2 } in Kotlin.",
    "⟨Agnes⟩ came.\nTom kissed ⟨her⟩\n\nhand and left.",
    '⟨Agnes⟩ came. Tom met ⟨her⟩ "friend", took ⟨her⟩ $5 and saw ⟨her⟩, uh, hat.',
    "We use ⟨psutil⟩. ⟨It⟩ is small.",
    "⟨__init__⟩ is a method. ⟨It⟩ sets fields.",
    "⟨The U.S.⟩ is big. Ana loves ⟨it⟩.",
    "⟨Agnes⟩ did ⟨her⟩ best, on ⟨her⟩ own.",
    "⟨The plan⟩ failed. ⟨It⟩ turns out that we were late.",
    "⟨Sam Lee⟩ sings. ⟨They⟩ released ⟨their⟩ album.",
    "⟨Marta⟩ bakes. Pronouns: ⟨she⟩, ⟨her⟩, ⟨hers⟩.",
    '⟨Marta⟩ wrote a song, "Tell ⟨her⟩ now".',
    "<h1>⟨Marta⟩ and ⟨her⟩ shop</h1>",
    "Tom: My wife is ill.\n⟨Ana⟩: Is ⟨she⟩ at home?",
    "⟨The club of inter-\nnational cooks⟩ met. ⟨It⟩ closed.",
    "One sat, and ⟨the other⟩ shut ⟨his⟩ eyes.",
    "⟨Few birds⟩ lose ⟨their⟩ way.",
    "⟨A lot of money⟩ was there, and ⟨it⟩ went.",
    "Ana ⟨sold⟩ the boat. ⟨It⟩ is a shame.",
    "⟨Sam⟩ is here. ⟨They⟩ are tired.",
    'I read ⟨"The Raven"⟩. ⟨It⟩ is long.',
    "I read “⟨The Raven⟩.” ⟨It⟩ is long.",
    '⟨Ana⟩ sang "⟨She⟩ Loves You".',
    "⟨Ana⟩ saw Death Becomes ⟨Her⟩.",
    '⟨The dog⟩ is called "⟨it⟩".',
    "⟨The department⟩ is busy. ⟨IT⟩ runs the servers.",
    "⟨The user⟩ types ⟨his⟩ or ⟨her⟩ name, and ⟨he⟩/⟨she⟩ waits.",
    "⟨The soup⟩ is good, isn't ⟨it⟩?",
    "I bought ⟨pears⟩ and ate ⟨them⟩ all.",
    "⟨Her⟩ name is ⟨Ana⟩.",
    "⟨It⟩ moved. ⟨A fox⟩ came out.",
    "⟨Ana⟩, ⟨she⟩ left.",
    "⟨Lyon's⟩ is full. ⟨It⟩ lost a cook.",
    '"⟨My brother⟩ is a pilot," said Vera. Tom had never met ⟨him⟩.',
    "⟨Anna⟩ is ill. Die Kinder laufen auf der Straße hin und ⟨her⟩.",
    "Start ⟨the container⟩ with the flags -⟨it⟩ and --rm, as the manual says that you should.",
    "Make ⟨the iterator⟩, and when that is done you may go on to call ⟨it⟩.next() or print(⟨it⟩) as you like.",
    "Make ⟨the list⟩.\n\nfor row in ⟨it⟩:\n  print(row)",
    "⟨The `parse` function⟩ is fast. ⟨It⟩ reads files.",
    "⟨The page https://a.example/b⟩ is new. ⟨It⟩ loads.",
    "⟨Falcon⟩ is new.\n\n## Why ⟨it⟩ works",
    "⟨Ana⟩ wrote [⟨her⟩ story].\n\n[her story]: a.md",
]


@pytest.mark.parametrize("tagged", [True, False])
@pytest.mark.parametrize("marked", UNSAFE)
def test_in_doubt_the_pronoun_stays(marked, tagged):
    assert resolved(marked, tagged) == unmarked(marked)


def test_without_a_tagger_her_is_replaced_only_at_the_end_of_its_clause():
    marked = "⟨Ines⟩ lost ⟨her⟩ key. I saw ⟨her⟩, and told ⟨her⟩ everything. ⟨She⟩ said I had helped ⟨her⟩"
    assert (
        resolved(marked, False) == "Ines lost her key. I saw Ines, and told her everything. Ines said I had helped Ines"
    )


def test_a_score_is_that_of_all_paths_to_the_name():
    early, name, weak, strong, again, last = mentions = [(word, word + 1) for word in range(6)]
    links = {name: [(early, 0.5)], weak: [(name, 0.4), (early, 0.2)], strong: [(weak, 1.0)], last: [(again, 0.9)]}
    assert list(path_scores(mentions, links, {name, again}).values()) == pytest.approx([0.5, 1, 0.5, 0.5, 1, 0.9])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.data())
def test_all_else_is_unchanged_and_offsets_lead_both_ways(data):
    words = st.sampled_from(
        ["her", "He", "its", "they", "Ines", "*Ines*", "'s", "a", "ß", ",", "who", "\n", ".", "`x`"]
    )
    text = " ".join(data.draw(st.lists(words, min_size=1, max_size=12))) + " end"
    document = Request(Document.from_text(text)).document_for_model()
    count = len(document.words)
    ranges = data.draw(st.lists(st.tuples(st.integers(0, count - 1), st.sampled_from([1, 1, 2, 4]))))
    spans = list(dict.fromkeys(document.character_span((start, min(count, start + size))) for start, size in ranges))
    result = rewritten(text, [each for each in (spans[::2], spans[1::2]) if each], tagged=False)
    inserted = {
        offset: (each["start"], each["end"])
        for each in result["replacements"]
        for offset in range(each["resolved_start"], each["resolved_end"])
    }
    back = [original_span(result, offset, offset + 1) for offset in range(len(result["resolved_text"]))]
    for offset, span in enumerate(back):
        assert span == inserted[offset] if offset in inserted else text[slice(*span)] == result["resolved_text"][offset]
        start, end = resolved_span(result, *span)
        assert start <= offset < end and original_span(result, start, end) == span
    assert "".join(text[start:end] for start, end in dict.fromkeys(back)) == text


def test_moving_a_span_reads_few_replacements():
    class Counted(list):
        reads = 0

        def __getitem__(self, index):
            Counted.reads += 1
            return super().__getitem__(index)

        def __iter__(self):
            raise AssertionError("all were read")

    rows = (
        {"start": 9 * n, "end": 9 * n + 2, "resolved_start": 10 * n, "resolved_end": 10 * n + 3} for n in range(4096)
    )
    assert original_span({"replacements": Counted(rows)}, 20000, 20003) == (18000, 18002)
    assert Counted.reads < 40


def test_the_options(toy_pipeline):
    unresolved = toy_pipeline(toy.TEXTS[0])
    assert "resolved_text" not in unresolved
    with pytest.raises(AnaphorError, match="resolve=True"):
        original_span(unresolved, 0, 5)
    expected = "Marta met Ravi. Marta lost her key. Ravi didn’t find Ravi’s boat."
    results = toy_pipeline([toy.TEXTS[1], "", toy.TEXTS[0]], resolve=True)
    assert [each["resolved_text"] for each in results[1:]] == ["", expected]
    assert [each["cluster"] for each in results[2]["replacements"]] == [0, 1, 1]
    with pytest.raises(AnaphorError, match="min_score must be a number from 0 to 1"):
        toy_pipeline("", min_score=50)


def test_min_score_moves_the_threshold():
    text = "Ravi sold his boat to Omar after the storm. Later he painted it, and it leaked."
    scores = sorted(each["score"] for each in default()(text, min_score=0)["replacements"])
    kept = default()(text, min_score=scores[1])["replacements"]
    assert sorted(each["score"] for each in kept) == scores[1:] and scores[0] < scores[1]


@pytest.mark.parametrize(
    "text",
    [
        "Start the container.\n\n```sh\ndocker run -it ubuntu\n```",
        "Build the image.\n\n    make it\n\nThe flag `-it` and https://a.example/it/works need the image.",
        "The parser returns a list.\n\n>>> for row in it:\n...     print(it)\n",
        "The parser is here.<pre>\nuse it\n</pre>",
    ],
)
def test_the_default_model_leaves_code_alone(text):
    result = default()(text, min_score=0, singletons=True)
    assert result["resolved_text"] == text
    assert not {"it", "-it", "https://a.example/it/works"} & {
        m["text"] for c in result["clusters"] for m in c["mentions"]
    }


@pytest.mark.skipif(not SHARED.is_dir(), reason="cases.json is absent")
def test_the_shared_cases_with_the_default_model():
    cases = json.loads((SHARED / "cases.json").read_text(encoding="utf-8"))["resolved"]
    results = default()([case["text"] for case in cases])
    assert [result["resolved_text"] for result in results] == [case["resolved"] for case in cases]
