"""English stems and topic weights, by rule. Event checkpoints depend on them: change them only with the format."""

import re
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from .lexicon import look_up

TRIGRAMS = 12
_IRREGULAR = """beat:beaten become:became begin:began,begun blow:blew,blown break:broke,broken bring:brought
    build:built buy:bought catch:caught child:children choose:chose,chosen come:came die:died,dies,dying,dead,death
    do:did,done,does draw:drew,drawn drive:drove,driven fall:fell,fallen feel:felt fight:fought find:found flee:fled
    fly:flew,flown get:got give:gave,given go:went,gone,goes,going hold:held keep:kept know:knew,known lead:led
    leave:left lose:lost,loss make:made man:men meet:met pay:paid rise:rose,risen run:ran say:said see:saw,seen
    sell:sold,sale send:sent shake:shook,shaken shoot:shot sink:sank,sunk slay:slain speak:spoke,spoken
    steal:stole,stolen strike:struck take:took,taken tell:told think:thought throw:threw,thrown win:won
    woman:women write:wrote,written"""
_BASE_FORMS = {form: entry.split(":")[0] for entry in _IRREGULAR.split() for form in entry.split(":")[1].split(",")}
_COMMON = frozenset(
    """is are was were be been being am has have had having do does did will would can could may might must shall
    should not n't no but if so than then also more most some any all both each other such only just very up down
    out off after before while during since until through because what how why now new said says say told according
    get got go last first two year time day people http https www com html news""".split()  # noqa: SIM905
)


class Stem(NamedTuple):
    stem: int  # a hash; never 0
    weight: float
    trigrams: tuple[int, ...]


def stem(word: str) -> str:
    word = _BASE_FORMS.get(word := word.lower(), word)
    word = re.sub(r"(?<=..)i(es|ed)$", "y", word)
    word = re.sub(r"(?<=..[^su])s$", "", word)
    word = re.sub(r"(?<=...)(ing|ed|e)$", "", word)
    return re.sub(r"(?<=..)([^aeiou\d])\1$", r"\1", word)


@lru_cache(maxsize=2**15)
def stem_of(word: str) -> Stem:
    entry = look_up(word)
    lower = entry.spelling.lower()
    is_content = entry.content_form and lower not in _COMMON and (len(lower) > 1 or lower.isdigit())
    padded = f" {lower[:TRIGRAMS]} "
    trigrams = [1 + crc32(padded[at : at + 3].encode()) for at in range(len(padded) - 2)]
    weight = 0.0 if not is_content else 1.5 if entry.capitalised else 1.0
    return Stem(1 + crc32(stem(lower).encode()), weight, (*trigrams, *[0] * (TRIGRAMS - len(trigrams))))
