import numpy as np
from transformers import AutoTokenizer

from anaphor import Document
from anaphor.pipelines.entities.name_memory import NameMemory, name_hashes
from anaphor.pipelines.features.words import Featurizer

MARTA, RAVI, LENA = 11, 12, 13


def test_a_name_is_capitalised_and_keeps_its_hash_as_a_possessive(tiny_encoder):
    featurizer = Featurizer(AutoTokenizer.from_pretrained(tiny_encoder()), 32)
    document = Document.from_text("Marta saw Marta’s dog. People like people, and the White Rabbit is white. She left.")
    batch = featurizer.collate([featurizer.encode(document)])
    spans = [[0, 0], [2, 3], [2, 4], [6, 6], [11, 13], [17, 17]]
    marta, possessive, dog, people, rabbit, she = name_hashes(np.array(spans), batch)
    assert 0 != marta == possessive != rabbit != 0
    assert dog == people == she == 0


def test_one_stray_name_neither_recalls_an_entity_nor_takes_the_name():
    memory = NameMemory(10)
    memory.add(0, [MARTA, MARTA])
    assert memory.recall([MARTA, LENA]) == 0
    assert memory.recall([MARTA, LENA, LENA]) is memory.recall([]) is None
    memory.add(1, [MARTA])
    assert memory.recall([MARTA]) == 0
    memory.add(1, [MARTA, MARTA])
    assert memory.recall([MARTA]) == 1


def test_a_full_memory_keeps_the_most_used_and_the_latest():
    memory = NameMemory(4)
    memory.add(0, [MARTA] * 5 + [RAVI] * 3 + [LENA])
    for entity in range(100, 200):
        memory.add(entity, [entity])
        memory.trim()
    assert set(memory.owners) == {MARTA, RAVI, 198, 199}
