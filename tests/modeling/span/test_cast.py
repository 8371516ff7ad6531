import torch

from anaphor.modeling.layers.mentions import Mentions
from anaphor.modeling.span.cast import Cast, names_of

MARTA, RAVI, LENA = 11, 12, 13


def test_a_name_is_capitalised_and_keeps_its_hash_as_a_possessive(featurize):
    batch = featurize("Marta saw Marta’s dog. People like people, and the White Rabbit is white. She left.")
    spans = [[0, 0], [2, 3], [2, 4], [6, 6], [11, 13], [17, 17]]
    marta, possessive, dog, people, rabbit, she = names_of(Mentions.given(torch.tensor(spans)), batch).tolist()
    assert 0 != marta == possessive != rabbit != 0
    assert dog == people == she == 0


def test_one_stray_name_neither_recalls_an_entity_nor_takes_the_name():
    cast = Cast(10)
    cast.add(0, [MARTA, MARTA])
    assert cast.recall([MARTA, LENA]) == 0
    assert cast.recall([MARTA, LENA, LENA]) is cast.recall([]) is None
    cast.add(1, [MARTA])
    assert cast.recall([MARTA]) == 0
    cast.add(1, [MARTA, MARTA])
    assert cast.recall([MARTA]) == 1


def test_a_full_cast_keeps_the_most_used_and_the_latest():
    cast = Cast(4)
    cast.add(0, [MARTA] * 5 + [RAVI] * 3 + [LENA])
    for entity in range(100, 200):
        cast.add(entity, [entity])
        cast.trim()
    assert set(cast.bearers) == {MARTA, RAVI, 198, 199}
