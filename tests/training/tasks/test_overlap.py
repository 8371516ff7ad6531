from anaphor.training.tasks.overlap import ScoredTexts


def test_a_copied_chinese_sentence_is_found_in_other_company():
    scored = ScoredTexts(["昨天下午，周敏把她的伞借给了新来的同事。"])
    assert scored.overlap("听说周敏把她的伞借给了新来的同事，后来就下雨了。")
    assert not scored.overlap("周敏把她的书还给了新来的同事。")
