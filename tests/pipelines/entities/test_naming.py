import re

import pytest

from anaphor import Document
from anaphor.pipelines.entities.results import Prediction, build_result, with_shared_names
from anaphor.pipelines.entities.rewriting.replacements import ReplacementFinder
from anaphor.pipelines.entities.rewriting.rewrite import rewrite
from anaphor.pipelines.text.requests import Request


def one_cluster(marked):
    """Its mentions are in braces."""
    found = enumerate(re.finditer(r"{[^}]*}", marked))
    spans = [(each.start() - 2 * number, each.end() - 2 * number - 2, 1.0) for number, each in found]
    return Request(Document.from_text(re.sub("[{}]", "", marked))), Prediction([spans], ids=[0])


def resolved(request, prediction):
    return rewrite(build_result(request, prediction), ReplacementFinder(request.prose))["resolved_text"]


@pytest.mark.parametrize(
    ("phrases", "representative", "names"),
    [
        (["she", "the pilot", "Nadia", "Nadia Haddad", "Nadia"], "Nadia Haddad", ["Nadia", "Nadia Haddad"]),
        (["Ruth Vale", "Nadia", "Nadia"], "Nadia", ["Nadia", "Ruth Vale"]),
        (["Ravi’s", "he", "Ravi"], "Ravi", ["Ravi"]),
        (["Ravi’s", "he"], "Ravi", ["Ravi"]),
        (["RAVI", "RAVI RAO", "Ravi"], "Ravi", ["Ravi", "RAVI RAO"]),
        (["Ravi\r\nRao", "Ravi Rao"], "Ravi Rao", ["Ravi Rao"]),
        (["Ravi **Rao** Jr.", "he"], "Ravi Rao Jr.", ["Ravi Rao Jr."]),
        (["poor old Mr. Rao", "Ravi Rao, a pilot"], "Ravi Rao", ["Mr. Rao", "Ravi Rao"]),
        (["the UK", "the United Kingdom", "the UK"], "the United Kingdom", ["UK", "United Kingdom"]),
        (["a man", "the Duke of Ware"], "the Duke of Ware", ["Duke of Ware"]),
        (["Nadia Vale", *["Nadia"] * 30], "Nadia", ["Nadia", "Nadia Vale"]),
        (["Nadia", "Nadia", "Miss Nadia Vale", "Nadia Vale"], "Nadia Vale", ["Nadia", "Miss Nadia Vale", "Nadia Vale"]),
        (["Ruth Vale", *["I"] * 120], "I", ["Ruth Vale"]),
        (["Ruth Vale", *["she"] * 120], "Ruth Vale", ["Ruth Vale"]),
        (["it", "a report", "the report"], "a report", []),
        (["my", "I", "I"], "I", []),
    ],
)
def test_what_a_cluster_is_called(phrases, representative, names):
    (cluster,) = build_result(*one_cluster(" ".join(f"Then came {{{each}}} again." for each in phrases)))["clusters"]
    assert (cluster["representative"], cluster["names"], cluster["type"]) == (representative, names, None)


@pytest.mark.parametrize(("uses", "put"), [(3, "Nadia Haddad"), (30, "Nadia")])
def test_a_familiar_short_form_is_repeated(uses, put):
    found = one_cluster("{Nadia Haddad} came. " * 2 + "{Nadia} sat. " * uses + "{She} left.")
    assert build_result(*found)["clusters"][0]["representative"] == "Nadia Haddad"
    assert resolved(*found).endswith(f". {put} left.")


def test_a_collection_calls_an_entity_the_same_everywhere():
    requests, predictions = zip(
        one_cluster("{Nadia} lost {his} key."), one_cluster("{Nadia Haddad} came."), strict=True
    )
    shared = list(zip(requests, with_shared_names(requests, predictions), strict=True))
    for pair in shared:
        (cluster,) = build_result(*pair)["clusters"]
        assert (cluster["representative"], cluster["names"]) == ("Nadia Haddad", ["Nadia Haddad", "Nadia"])
    assert resolved(*shared[0]) == "Nadia lost Nadia Haddad's key."
