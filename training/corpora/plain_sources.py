"""The public collections of plain text that go by a name. Each has a licence that allows commercial use."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from pydantic import BaseModel, RootModel

from ...pipelines.formats.files import LINE_BREAK, error_at, read_text
from ...pipelines.formats.json_lines import read_records
from .chinese_sources import CHINESE_SOURCES
from .litbank_speech import unlabelled_rests
from .masc import MASC, MASC_DOWNLOAD, labelled_works
from .named import CORPORA, Download, find_files
from .questions import QUESTION_CORPORA, read_question_split
from .works import Clones, PlainSource, Work, paragraphs_of, read_markdown, read_picture_book, talk

_CLONES = Clones("text_en")
# Topical-Chat calls everyone `agent_1` or `agent_2`. These names tell no gender.
_CHAT_NAMES = ("Alex", "Sam", "Jordan", "Casey", "Robin", "Taylor", "Morgan", "Jamie", "Riley", "Quinn", "Avery")
_SPACE_OF_TOKENISER = re.compile(r" (?=[,.?!;:](?: |$)|(?:'(?:s|m|d|re|ve|ll)|n't)\b)")
_MASC_TAG = re.compile(r"</?(?:p|head|text|body|cesDoc)(?:\s[^<>]*)?>")
_LONGEST_PARAGRAPH = 3_000  # characters
_LINE_AFTER_SENTENCE = re.compile(r"""(?:(?<=[.?!])|(?<=[.?!]["”’']))\n(?![a-z])""")


class _Story(BaseModel):
    document: str


class _Remark(BaseModel):
    speaker: str
    content: str


class _Meeting(BaseModel):
    meeting_transcripts: list[_Remark]


class _Message(BaseModel):
    agent: str
    message: str


class _Chat(BaseModel):
    content: list[_Message]


def _fairy_tale(path: Path, encoding: str) -> Iterator[Work]:
    rows = csv.DictReader(io.StringIO(read_text(path, encoding), newline=""), restval="")
    try:
        sections = [row["text"] for row in rows]
    except KeyError:
        raise error_at(path, 1, "the comma-separated header lacks the column 'text'") from None
    except csv.Error as error:
        raise error_at(path, rows.line_num, f"the row cannot be read: {error}") from None
    yield paragraphs_of("\n\n".join(sections))


def _news(path: Path, encoding: str) -> Iterator[Work]:
    yield paragraphs_of(LINE_BREAK.sub("\n\n", read_text(path, encoding)))


def _short_stories(path: Path, encoding: str) -> Iterator[Work]:
    return (paragraphs_of(story.document) for story in read_records(path, encoding, _Story.model_validate))


def _meeting(path: Path, encoding: str) -> Iterator[Work]:
    if path.name.startswith("covid"):  # Canada's House of Commons does not allow commercial use of its proceedings
        return
    for meeting in read_records(path, encoding, _Meeting.model_validate):
        yield from talk((remark.speaker, _as_typed(remark.content)) for remark in meeting.meeting_transcripts)


def _as_typed(words: str) -> str:
    """Without the transcribers' `{pause}` and the like."""
    spoken = " ".join(re.sub(r"\{\w+\}", " ", words).split())
    return _SPACE_OF_TOKENISER.sub("", spoken)


def _chats(path: Path, encoding: str) -> Iterator[Work]:
    for chats in read_records(path, encoding, RootModel[dict[str, _Chat]].model_validate):
        for number, chat in enumerate(chats.root.values()):
            agents = dict.fromkeys(each.agent for each in chat.content)
            names = {agent: _CHAT_NAMES[(number + place) % len(_CHAT_NAMES)] for place, agent in enumerate(agents)}
            yield from talk((names[each.agent], each.message) for each in chat.content)


def _masc(data_dir: str | Path | None, encoding: str) -> Iterator[Work]:
    dev = {name for name, _ in labelled_works("dev", data_dir)}
    for path in find_files(data_dir, MASC, "FULL_MASC/**/*.txt", MASC_DOWNLOAD.address):
        if path.stem not in dev:
            blocks = paragraphs_of(_MASC_TAG.sub("\n\n", read_text(path, encoding)))
            yield [paragraph for block in blocks for paragraph in _unglued(block)]


def _unglued(block: str) -> list[str]:
    """Some files have no blank lines. There a paragraph ends where both a line and a sentence do."""
    return _LINE_AFTER_SENTENCE.split(block) if len(block) > _LONGEST_PARAGRAPH else [block]


def _novels(data_dir: str | Path | None, encoding: str) -> Iterator[Work]:
    return map(paragraphs_of, unlabelled_rests(data_dir))


def _articles(data_dir: str | Path | None, encoding: str) -> list[Work]:
    """Of SQuAD's training part, which lacks every twentieth."""
    article_of = {each.passage: each.article for each in read_question_split("squad", "train", data_dir, encoding)}
    return [list(passages) for _, passages in groupby(article_of, key=article_of.__getitem__)]


PLAIN_SOURCES = {
    "squad_articles": PlainSource(QUESTION_CORPORA["squad"].download, _articles),
    "fairytaleqa": _CLONES.source(
        "uci-soe/FairytaleQAData", "Apache 2.0", "Xu et al. 2022", "section-stories/all/*.csv", _fairy_tale
    ),
    "onestopenglish": _CLONES.source(
        "nishkalavallabhi/OneStopEnglishCorpus", "CC BY-SA 4.0", "Vajjala and Lučić 2018", "Adv-Txt/*.txt", _news
    ),
    "qmsum": _CLONES.source(
        "Yale-LILY/QMSum",
        "MIT; meetings from AMI and ICSI, CC BY 4.0, and the Welsh Parliament, Open Government Licence",
        "Zhong et al. 2021",
        "data/*/all/*.json",
        _meeting,
    ),
    "squality": _CLONES.source(
        "nyu-mll/SQuALITY",
        "CC BY 4.0; stories from Project Gutenberg",
        "Wang et al. 2022",
        "v1-3/txt/*.jsonl",
        _short_stories,
    ),
    "topical_chat": _CLONES.source(
        "alexa/Topical-Chat", "CDLA-Sharing 1.0", "Gopalakrishnan et al. 2019", "conversations/*.json", _chats
    ),
    "based_cooking": _CLONES.source(
        "LukeSmithxyz/based.cooking", "Unlicense", "Based Cooking's contributors", "content/[!_]*.md", read_markdown
    ),
    "opensource_guide": _CLONES.source(
        "github/opensource.guide", "CC BY 4.0", "GitHub and the guides' contributors", "_articles/*.md", read_markdown
    ),
    "pratham_books": _CLONES.source(
        "global-asp/pb-source", "CC BY or public domain", "Pratham Books and its authors", "en/*.md", read_picture_book
    ),
    "masc_texts": PlainSource(MASC_DOWNLOAD, _masc),
    "litbank_novels": PlainSource(
        Download(CORPORA["litbank"].repository, "public domain", "novels from Project Gutenberg, as LitBank has them"),
        _novels,
    ),
    **CHINESE_SOURCES,
}
