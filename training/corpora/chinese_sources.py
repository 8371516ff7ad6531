"""The public collections of plain Chinese that go by a name. Each has a licence that allows commercial use."""

import re
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from pydantic import BaseModel

from ...pipelines.formats.files import LINE_BREAK, error_at, read_text
from ...pipelines.formats.json_lines import read_records
from .ntrex import NTREX, chinese_works
from .works import Clones, PlainSource, Work, paragraphs_of, read_markdown, read_picture_book, talk

_CLONES = Clones("text_zh")
_CHAT_NAMES = ("小林", "阿宁", "小周", "晓晨", "小安", "子涵", "小陆")  # KdConv's speakers have none
_GAP = re.compile(r"\[BLANK(\d+)\]")
_INDENTED_LINE = re.compile(r"\n(?=[ \u3000]{2})")
_EDITORS_NOTE = re.compile(r"【[^】]*】|〔\d+〕|[⑴-⒇①-⑳]|```")
_TAG = re.compile(r"</?[a-z]+(?:\s[^<>]*)?>")


class _Passage(BaseModel):
    context: str


class _Article(BaseModel):
    paragraphs: list[_Passage]


class _Articles(BaseModel):
    data: list[_Article]


class _Cloze(BaseModel):
    context: str
    choices: list[str]
    answers: list[int]


class _Clozes(BaseModel):
    data: list[_Cloze]


class _Message(BaseModel):
    message: str


class _Chat(BaseModel):
    messages: list[_Message]


def _articles(path: Path, encoding: str) -> Iterator[Work]:
    for articles in read_records(path, encoding, _Articles.model_validate):
        for article in articles.data:
            yield [passage.context.strip() for passage in article.paragraphs]


def _stories(path: Path, encoding: str) -> Iterator[Work]:
    """Each with its gaps filled. Those of the test part have no answers, and are left out."""
    for clozes in read_records(path, encoding, _Clozes.model_validate):
        for cloze in clozes.data:
            if not cloze.answers:
                continue
            parts = _GAP.split(cloze.context)
            try:
                parts[1::2] = [cloze.choices[cloze.answers[int(number) - 1]] for number in parts[1::2]]
            except IndexError:
                raise error_at(path, 1, f"a gap has no answer in the story {cloze.context[:20]!r}") from None
            yield paragraphs_of("".join(parts))


def _chats(path: Path, encoding: str) -> Iterator[Work]:
    names = cycle(_CHAT_NAMES)
    for chat in read_records(path, encoding, _Chat.model_validate):
        speakers = cycle([next(names), next(names)])
        yield from talk(zip(speakers, (each.message for each in chat.messages), strict=False), colon="：")


def _unwrapped(paragraph: str) -> str:
    return "".join(line.strip() for line in paragraph.split("\n"))


def _treebank_text(path: Path, encoding: str) -> Iterator[Work]:
    """A sentence stands on each line."""
    if "_whow_" not in path.name:  # wikiHow does not allow commercial use
        yield [_unwrapped(paragraph) for paragraph in paragraphs_of(_TAG.sub("\n", read_text(path, encoding)))]


def _printed_story(path: Path, encoding: str) -> Iterator[Work]:
    """Lines are wrapped, and an indent opens a paragraph."""
    text = _EDITORS_NOTE.sub("", LINE_BREAK.sub("\n", read_text(path, encoding)))
    yield [_unwrapped(paragraph) for paragraph in paragraphs_of(_INDENTED_LINE.sub("\n\n", text))]


CHINESE_SOURCES = {
    "drcd": _CLONES.source("DRCKnowledgeTeam/DRCD", "CC BY-SA 3.0", "Shao et al. 2018", "DRCD_*.json", _articles),
    "cmrc2018": _CLONES.source(
        "ymcui/cmrc2018", "CC BY-SA 4.0", "Cui et al. 2019", "squad-style-data/*.json", _articles
    ),
    "cmrc2019": _CLONES.source("ymcui/cmrc2019", "CC BY-SA 4.0", "Cui et al. 2020", "data/*.json", _stories),
    "gcdt": _CLONES.source(
        "logan-siyao-peng/GCDT",
        "Apache 2.0; texts CC BY and CC BY-SA",
        "Peng et al. 2022",
        "data/xml/*/*.xml",
        _treebank_text,
    ),
    "kdconv": _CLONES.source("thu-coai/KdConv", "Apache 2.0", "Zhou et al. 2020", "data/*/[dt]*.json", _chats),
    "lu_xun": _CLONES.source("Ac-heron/luxun", "public domain", "Lu Xun", "全集/*/[!《]*.md", _printed_story),
    "african_storybooks_zh": _CLONES.source(
        "global-asp/global-asp",
        "CC BY or public domain",
        "the African Storybook's authors and translators",
        "zh/*.md",
        read_picture_book,
    ),
    "how_to_cook": _CLONES.source(
        "Anduin2017/HowToCook", "Unlicense", "HowToCook's contributors", "dishes/**/*.md", read_markdown
    ),
    "opensource_guide_zh": _CLONES.source(
        "github/opensource.guide",
        "CC BY 4.0",
        "GitHub and the guides' contributors and translators",
        "_articles/zh-hans/*.md",
        read_markdown,
    ),
    "ntrex_zh": PlainSource(NTREX, chinese_works),
}
