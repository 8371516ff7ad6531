import json

import pytest

from anaphor import AnaphorError
from anaphor.training.corpora.events import read_events
from anaphor.training.recipe import Source
from anaphor.training.tasks.events.scoring import EventCorpus
from tests import toy

WORDS = [(0, "Ferry"), (0, "sinks"), (1, "It"), (1, "went"), (1, "right"), (1, "down"), (1, "Monday"), (1, "&amp;")]
XML = "\n".join(
    [
        '<Document doc_name="36_1ecb.xml">',
        *(f'<token t_id="{n}" sentence="{sentence}">{word}</token>' for n, (sentence, word) in enumerate(WORDS, 1)),
        """<Markables>
<ACTION_OCCURRENCE m_id="1"><token_anchor t_id="2"/></ACTION_OCCURRENCE>
<NEG_ACTION_STATE m_id="2"><token_anchor t_id="4"/><token_anchor t_id="6"/></NEG_ACTION_STATE>
<NON_HUMAN_PART m_id="3"><token_anchor t_id="3"/></NON_HUMAN_PART>
<TIME_DATE m_id="4"><token_anchor t_id="7"/></TIME_DATE>
<ACTION_OCCURRENCE m_id="5" instance_id="ACT1"/>
</Markables><Relations>
<CROSS_DOC_COREF r_id="1" note="ACT1"><source m_id="1"/><source m_id="2"/><target m_id="5"/></CROSS_DOC_COREF>
<INTRA_DOC_COREF r_id="2"><source m_id="3"/><target m_id="6"/></INTRA_DOC_COREF>
</Relations></Document>""",
    ]
)


def marks(marked, kind):
    return [(marked.text[slice(*each.span)], each.cluster) for each in getattr(marked, kind)]


@pytest.mark.parametrize("saved", [XML, "\ufeff" + XML.replace("\n", "\r\n\r\n")])
def test_ecb_plus_keeps_to_the_validated_sentences(tmp_path, saved):
    (folder := tmp_path / "ecbplus").mkdir()
    (folder / "36_1ecb.xml").write_bytes(saved.encode())
    (folder / "ECBplus_coreference_sentences.csv").write_bytes(b"Topic,File,Sentence Number\r\n,,\r\n36, 1ecb,1\r\n")
    (marked,) = read_events("ecbplus", "test", tmp_path)
    assert [marked.text[start:end] for start, end in marked.annotated] == ["It went right down Monday &"]
    assert marks(marked, "events") == [("went right down", "ACT1")]
    assert marked.events[0].attributes == {"type": "NEG_ACTION_STATE", "polarity": "negative"}
    assert marks(marked, "entities") == [("It", "36_1ecb/2"), ("Monday", None)]
    assert [each.kind for each in marked.entities] == ["participant", "time"]
    assert read_events("ecbplus", "dev", tmp_path) == []
    (folder / "ECBplus_coreference_sentences.csv").write_bytes(b"36,1ecb,1\n36,2ecb,1")  # without its header
    assert read_events("ecbplus", "test", tmp_path) == [marked]
    assert len(read_events(str(folder), "test")[0].events) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", XML.replace("sinks</token>", "sinks"), r"a\.xml:\d+: broken XML: mismatched tag"),
        ("a.xml", XML.replace("&amp;", "&"), r"a\.xml:9: broken XML"),
        ("a.xml", '<!DOCTYPE d [\n<!ENTITY a "aa">]>' + XML.replace("&amp;", "&a;"), r"a\.xml:2: .*never expanded"),
        ("a.xml", XML.replace(' sentence="0"', ""), "lacks the attribute 'sentence'"),
        ("a.xml", "<html/>", "not an ECB. document"),
        ("a.tsv", "It\tO\nsank\tevent\n", r"a\.tsv:2: expected a word and then EVENT or O"),
        ("a.jsonl", '\n{"text": "It sank"}', r"a\.jsonl:2: events: Field required"),
        ("a.jsonl", '{"text": "It sank", "events": [{"start": 3, "end": 9}]}', "outside the text of 7"),
        ("a.jsonl", '{"text": "It sank", "events": [], "parse": [[1, "nsubj"]]}', "each of the 2 words"),
        (
            "a.jsonl",
            '{"text": "It sank", "events": [{"start": 3, "end": 7, '
            '"arguments": [{"role": "arg2", "start": 0, "end": 2}]}]}',
            "unknown role 'arg2'",
        ),
    ],
)
def test_bad_files(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(AnaphorError, match=cause):
        read_events(str(tmp_path / name), "train")


@pytest.mark.parametrize(
    "content", ["It\tO\nsank\tEVENT\n\nGone\tO\n", "\ufeffIt O\r\nsank  EVENT \r\n \r\n\r\nGone O"]
)
def test_tagged_words(tmp_path, content):
    (tmp_path / "a.tsv").write_bytes(content.encode())
    (marked,) = read_events(str(tmp_path / "a.tsv"), "train")
    assert marks(marked, "events") == [("sank", None)] and marked.document.sentence_starts == [0, 2]


def test_wikievents(tmp_path):
    (folder := tmp_path / "wikievents").mkdir()
    roles = [{"entity_id": "T1", "role": "Attacker"}, {"entity_id": "T2", "role": "Instrument"}]
    record = {
        "doc_id": "d",
        "sentences": [[[[word, 0, 0] for word in words.split()], ""] for words in ("Ravi came", "He threw mud")],
        "entity_mentions": [{"id": f"T{n}", "start": 2 * n, "end": 2 * n + 1} for n in range(3)],
        "event_mentions": [{"event_type": "Attack", "trigger": {"start": 3, "end": 4}, "arguments": roles}],
    }
    toy.write_records(folder / "dev.jsonl", [record])
    toy.write_records(folder / "dev.jsonlines", [{"doc_key": "d", "clusters": [["T0", "T1"]]}])
    (marked,) = read_events("wikievents", "dev", tmp_path)
    assert marks(marked, "events") == [("threw", None)] and marked.events[0].arguments == [("arg0", (10, 12))]
    assert marks(marked, "entities") == [("Ravi", "T0"), ("He", "T0"), ("mud", None)]


def test_an_event_without_a_cluster_is_alone_unless_none_has_one(tmp_path):
    def corpus(*clusters):
        events = [{"start": 2 * n, "end": 2 * n + 1, "cluster": each} for n, each in enumerate(clusters)]
        (tmp_path / "a.json").write_text(json.dumps({"text": "a b c d", "events": events}), encoding="utf-8")
        return EventCorpus.read(Source(corpus=str(tmp_path / "a.json")), "test", None, "utf-8")

    assert len(set(corpus(0, 0, None, None).gold("events").values())) == 3
    assert not corpus(None, None).links("events")


def test_the_real_ecb_plus_has_its_published_counts(corpora_dir):
    corpus = EventCorpus.read(Source(corpus="ecbplus"), "test", corpora_dir("ecbplus"), "utf-8")
    counts = [(len(gold), len(set(gold.values()))) for gold in map(corpus.gold, ("events", "entities"))]
    assert counts == [(1780, 805), (2055, 608)]
