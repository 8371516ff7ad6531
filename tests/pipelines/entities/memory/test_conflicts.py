"""`*word` is a trigger, and `[0 words]`, `[1 words]`, `[t words]` and `[l words]` are its sentence's arguments."""

import re

import pytest

from anaphor import Document
from anaphor.pipelines.entities.memory.circumstances import CircumstanceReader
from anaphor.pipelines.entities.memory.conflicts import votes_on

ROLES = {"0": "arg0", "1": "arg1", "t": "time", "l": "location"}


def read(marked):
    text, events = "", []
    for sentence in re.split(r"(?<=\.)(?= )", marked):
        trigger, arguments = None, []
        for role, words, verb, plain in re.findall(r"\[(\w) (.*?)\]|\*(\w+)|([^[*]+)", sentence):
            span = (len(text), len(text := text + (words or verb or plain)))
            trigger = span if verb else trigger
            arguments += [(ROLES[role], span)] if role else []
        events += [(trigger, arguments)] if trigger else []
    document = Document.from_text(text)
    words = document.word_range
    return document, [(words(trigger), [(role, words(span)) for role, span in own]) for trigger, own in events]


def conflict(*texts):
    documents, events = zip(*map(read, texts), strict=True)
    reader = CircumstanceReader(documents, is_rare=lambda word: word not in ("Police", "Detectives"))
    circumstances, names = zip(*(reader.read(*each) for each in enumerate(events)), strict=True)
    votes = votes_on([event for own in circumstances for event in own], names)
    assert (votes == votes.transpose(0, 2, 1)).all()
    return bool((votes[:, 0, 1] < 0).any())


@pytest.mark.parametrize(
    "texts",
    [
        ("[0 Helios] *bought [1 Windward].", "[0 Norvik] *bought [1 Windward]."),
        ("[0 Ana Lind] *won.", "[0 Bo Lind] *won."),
        ("[0 Orlan] *sued [1 Ferrin].", "[0 Ferrin] *sued [1 Orlan]."),
        ("A *quake hit Peru.", "A *quake hit Japan."),
        ("A *fire [l in Lima, Peru].", "A *fire [l in Cusco, Peru]."),
        ("A bus crashed near Tartu. Two *died.", "A bus crashed near Narva. Two *died."),
        ("It *sank [t on Monday].", "It *sank [t on Friday]."),
        ("It *sank [t on 3 May].", "It *sank [t on May 21st]."),
        ("It *sank in 1994.", "It *sank in 2018."),
        ("[0 Helios] *won. Then [0 Norvik] *won.",),
    ],
)
def test_what_conflicts(texts):
    assert conflict(*texts)


@pytest.mark.parametrize(
    "texts",
    [
        ("[0 Helios] *bought [1 it].", "[0 The firm] *bought [1 Windward] [t on Monday]."),
        ("[0 Ana Lind] *won.", "[0 Ms Lind] *won."),
        ("[1 Duncan Rait] *fell.", "[1 Duncan Raite] *fell."),
        ("[0 Corvane Inc] *won.", "[0 Corvane Holdings] *won."),
        ("The [0 National Rail Authority] *paid.", "The [0 NRA] *paid."),
        ("[0 Orlan] *beat [1 Ferrin].", "[0 Ferrin] *lost to [1 Orlan]."),
        ("[0 Police] *came.", "[0 Detectives] *came."),
        ("A *quake [l in Lima].", "A *quake [l in Peru]."),
        ("A *fire [l in Soho]. London is tense.", "A *fire [l in London]."),
        ("It *sank [t on Monday].", "It *sank [t on 3 May]."),
        ("It *sank [t on Monday].", "It *sank [t this week], they said on Friday."),
        ("It *sank in June.", "It *sank, said Theresa May."),
        ("It *sank.", "It *sank."),
    ],
)
def test_what_does_not(texts):
    assert not conflict(*texts)
