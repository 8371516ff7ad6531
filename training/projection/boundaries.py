"""Where Chinese words and mentions start and end, as the other Chinese labels have them."""

from dataclasses import replace
from itertools import pairwise

import regex

from ...pipelines.languages.zh import Chinese
from ...pipelines.languages.zh_names import is_a_name
from ...pipelines.languages.zh_scripts import simplified
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span

CHINESE = Chinese()
_BRACKETS = (("(（", ")）"), ("“「『", "”」』"), ("《", "》"))
_BEFORE = (
    r"[^\w《“「『]|的(?!士)|了(?!解)|是(?!次)|对于|因为|由于|根据|[在于与及就从而](?![任业野])"
    r"|[对将向](?![手方话军领导])"
)
_AFTER = r"[^\w》”」』)）%]|(?<!目)的|(?<![存所现])在|[了是已亦也则]|(?<![高初空集])中|(?<=[会区场])[上内里]"
_EDGES = regex.compile(rf"(?:{_BEFORE})*+(?P<core>.*?)(?:{_AFTER})*", regex.DOTALL)
_QUOTED = regex.compile(r"[“「『][^“「『”」』]*[”」』]")
_LATIN = r"[\p{Latin}\d][\p{Latin}\d .,'’&-]*"
_GLOSS = regex.compile(rf" ?[(（] ?{_LATIN}[)）]")  # the English spelling, or an acronym
_LAST_PIECE = regex.compile(
    r"(?<=听证|委员|发布)会|(?<=\d) ?(?:月份|[年月日])|(?<=月)份|队(?![员长友伍])|公司"
)  # which alignment leaves off
_CLASSIFIER = "[个位名项家场次起种座条份只支件封]"
_DETERMINER = regex.compile(
    rf"(?:(?:[这那]|(?<![应因如])[该此])(?:[一两]?{_CLASSIFIER}|[些一])?|(?<![第十])[一两]{_CLASSIFIER}) ?$"
)
_DOTS = "·•‧・．"
_MORE = range(1, 6)  # words that a part of a name may lack
_CLAUSE_BREAK = regex.compile(r"[，；。：！？]|(?<=\p{Han}),")


def in_words(sentence: str, pieces: list[Span]) -> Document:
    """A vocabulary's pieces stand in for a word segmenter. Pronouns and 的 stay apart, and Latin words whole."""
    document = Document.from_text(sentence, CHINESE)
    ends = {end for _, end in pieces}
    apart = [
        is_apart or not regex.match(r"\p{Han}", form)
        for form, is_apart in zip(document.forms, CHINESE.stand_apart(document.forms), strict=True)
    ]
    firsts = [
        index
        for index in range(len(apart))
        if index == 0 or apart[index - 1] or apart[index] or document.words[index - 1][1] in ends
    ]
    words = [document.character_span(run) for run in pairwise([*firsts, len(apart)])]
    return replace(document, words=words, sentence_starts=[0])


def as_mention(sentence: str, span: Span) -> Span | None:
    """Tidies a run of aligned words. None if it is no phrase, or only a part of one."""
    text = simplified(sentence)
    found = _EDGES.fullmatch(text, *span)
    if not found or not found["core"]:
        return None
    start, end = found.span("core")
    if _QUOTED.fullmatch(text, start, end):
        start, end = start + 1, end - 1
    start, end = _with_brackets(text, start, end)
    if piece := _LAST_PIECE.match(text, end):
        end = piece.end()
    if gloss := _GLOSS.match(text, end):
        end = gloss.end()
    # Before a Latin name, a determiner is mostly that of a later noun.
    if not text[start].isascii() and (determiner := _DETERMINER.search(text, 0, start)):
        start = determiner.start()
    phrase = text[start:end]
    is_part_of_name = any(each in _DOTS for each in text[start - 1 : start] + text[end : end + 1])
    is_gloss = any(found.start() < start and end <= found.end() for found in _GLOSS.finditer(text))
    is_balanced = not any(_left_open(phrase, *pair) for pair in _BRACKETS)
    if is_part_of_name or is_gloss or not is_balanced or _CLAUSE_BREAK.search(phrase) or _DETERMINER.match(phrase):
        return None
    return start, end


def with_whole_names(sentence: Document, span: Span) -> Span:
    """Takes in the rest of a name: what lies beyond a dot, and the capitalised words beside a Latin one."""
    first, end = sentence.word_range(span)
    forms = sentence.forms
    while first > 1 and forms[first - 1] in _DOTS:
        first -= 2
    while end + 1 < len(forms) and forms[end] in _DOTS:
        end += 2
    # The segmenter cuts transliterations into pieces.
    parts = regex.split(f"[{_DOTS}]", "".join(forms[first:end]))
    if len(parts) > 1:
        first -= _pieces_of_name(["".join(forms[first - more : first]) + parts[0] for more in _MORE[:first]])
        end += _pieces_of_name([parts[-1] + "".join(forms[end : end + more]) for more in _MORE[: len(forms) - end]])
    while first > 0 and forms[first - 1][0].isupper() and forms[first][0].isupper():
        first -= 1
    while end < len(forms) and forms[end - 1][0].isupper() and forms[end][0].isupper():
        end += 1
    return sentence.character_span((first, end))


def _pieces_of_name(longer: list[str]) -> int:
    """How many words a part of a name can take in, given what it would be with each further one."""
    names = [more for more, part in enumerate(longer, 1) if regex.fullmatch(r"\p{Han}+", part) and is_a_name(part)]
    return max(names, default=0)


def _left_open(phrase: str, openers: str, closers: str) -> int:
    return sum(map(phrase.count, openers)) - sum(map(phrase.count, closers))


def _with_brackets(text: str, start: int, end: int) -> Span:
    """Takes in an adjacent bracket that the phrase lacks."""
    for openers, closers in _BRACKETS:
        left_open = _left_open(text[start:end], openers, closers)
        if left_open > 0 and (closer := regex.match(f" ?[{closers}]", text, pos=end)):
            end = closer.end()
        elif left_open < 0 and start and text[start - 1] in openers:
            start -= 1
    return (start - 1, end + 1) if text[start - 1 : start] + text[end : end + 1] == "《》" else (start, end)
