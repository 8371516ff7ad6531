import numpy as np
import pytest
from transformers import AutoTokenizer

from anaphor import Document, EricaConfig
from anaphor.pipelines.entities.graph.nodes import find_nodes
from anaphor.pipelines.entities.graph.spelling import spelled_mentions
from anaphor.pipelines.entities.graph.triples import TripleFinder
from anaphor.pipelines.features.passages import EntityFeaturizer
from anaphor.pipelines.features.relations import ExcerptCutter
from anaphor.pipelines.runtimes.steps.relations import RelationScores
from anaphor.pipelines.text.prose import Prose


def nodes_of(text, *clusters):
    """A cluster is its type and its phrases, each the first after the last. A given mention is a place."""

    def resolve(given):
        found = [{"type": "place", "mentions": [{"start": start, "end": end}]} for start, end in given]
        for entity_type, *phrases in [] if given else clusters:
            mentions = [{"end": 0}]
            for phrase in phrases:
                start = text.index(phrase, mentions[-1]["end"])
                mentions.append({"start": start, "end": start + len(phrase)})
            found.append({"type": entity_type, "mentions": mentions[1:]})
        return found

    prose = Prose.of(Document.from_text(text))
    return prose, find_nodes(prose, resolve)


@pytest.fixture
def featurizer(tiny_encoder):
    return EntityFeaturizer(AutoTokenizer.from_pretrained(tiny_encoder()), EricaConfig())


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("It was Norway's Bank of Oslo, said Marta Silva of Helios.", "Norway|Bank of Oslo|Marta Silva|Helios"),
        ("On 3 May 1971 it paid $90 million, and in June 4.5%.", "3 May 1971|$90 million|June|4.5%"),
        ("She met Helios Chief Executive Jean-Luc van Dam on Monday.", "Helios|Jean-Luc van Dam|Monday"),
        (
            'He read "Salt in the Road" at St Mary\'s College - Old Porto.',
            "Salt in the Road|St Mary's College|Old Porto",
        ),
        ("Officials left. However, Theresa May came.", "Theresa May"),
    ],
)
def test_names_dates_and_numbers_are_nodes(text, names):
    _, nodes = nodes_of(text)
    assert "|".join(node.naming.representative for node in nodes) == names


def test_an_entity_is_one_typed_node():
    text = "Helios Energy hired the Kenyan writer Marta Silva. Her book made Helios's name. Officials thanked Silva."
    clusters = [("organization", "Helios Energy"), ("organization", "Helios's"), ("person", "Officials")]
    _, nodes = nodes_of(text, *clusters, ("person", "the Kenyan writer Marta Silva", "Her", "Silva"))
    assert [(node.type, [text[slice(*span)] for span in node.mentions]) for node in nodes] == [
        ("organization", ["Helios Energy", "Helios"]),
        ("place", ["Kenyan"]),
        ("person", ["Marta Silva", "Her", "Silva"]),
    ]


def test_the_model_reads_a_name_once_in_each_sentence(featurizer):
    prose, nodes = nodes_of(
        "Marta left. His key fell and he waved at Lena. Omar came.", ("person", "Marta", "His", "he")
    )
    (excerpt,) = ExcerptCutter(prose.in_place, list(spelled_mentions(prose, nodes)), featurizer).single_sentences()
    assert excerpt.passage.ids == featurizer.passage("Marta's key fell and he waved at Lena.").ids
    assert excerpt.names == [[(0, 7)], [(33, 37)]]


class Credulous:
    """A runtime for which every pair has the one relation."""

    def __init__(self, logit):
        self.logit = logit

    def run(self, step):
        return RelationScores(np.full((len(step.pairs), 1), self.logit))


@pytest.mark.parametrize(("logit", "unstated"), [(1.0, set()), (9.0, {(2, 0), (2, 1)})])
def test_what_no_sentence_states_must_be_surer_and_have_no_rival(featurizer, logit, unstated):
    prose, nodes = nodes_of("It took Marta to Porto. It left Ravi behind.")
    cutter = ExcerptCutter(prose.in_place, list(spelled_mentions(prose, nodes)), featurizer)
    triples = TripleFinder(Credulous(logit), featurizer).read_closely(cutter, 0.5)
    sentences = {triple[:2]: len(support.evidence) for triple, support in triples.items()}
    assert sentences == {(0, 1): 1, (1, 0): 1} | dict.fromkeys(unstated, 2)


def test_two_stories_in_one_window_are_told_apart(featurizer):
    first = (
        "Porto Rail runs freight trains between the northern docks and several inland depots. Its trains carry timber, "
        "cork and wine. The depots employ drivers, fitters and clerks from Braga, where the trains are repaired."
    )
    second = (
        "Lena Holm composes choral music for small church choirs and school orchestras. Her music sets medieval poems, "
        "psalms and lullabies. The choirs sing concerts every winter around Uppsala, where the poems were collected."
    )
    prose, nodes = nodes_of(f"{first} {second}", ("organization", "Porto Rail", "Her"))
    cutter = ExcerptCutter(prose.in_place, list(spelled_mentions(prose, nodes)), featurizer)
    cutter.drop_far_references()
    assert [story.entities for story in cutter.stories()] == [[0, 1], [2, 3]]
