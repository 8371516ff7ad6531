from anaphor.pipelines.formats.singletons import marks_singletons

PAIR = [(0, 1), (2, 3)]
LONE = [(4, 5)]


def test_a_stray_singleton_does_not_make_a_corpus_mark_them():
    assert not marks_singletons([[PAIR] * 30, [PAIR, LONE]])
    assert not marks_singletons([[], []])
    assert marks_singletons([[], [PAIR, PAIR, LONE]])
