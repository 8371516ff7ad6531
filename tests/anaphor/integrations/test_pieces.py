import pytest

from anaphor.integrations.pieces import PieceRewriter, find_pieces
from tests import toy


@pytest.mark.parametrize(
    ("text", "pieces", "spans"),
    [
        ("go on. go on. go on.", ["go on."] * 3, [(0, 6), (7, 13), (14, 20)]),
        ("a b c d", ["a b c", "b c d"], [(0, 5), (2, 7)]),
        ("a\r\n\r\n  b c", ["a  \nb", "c"], [(0, 8), (9, 10)]),
        ("a b c d", ["a b c d", "a b", "c d"], [(0, 7), (0, 3), (4, 7)]),
        ("a b", ["x", " ", "b"], [None, (0, 0), (2, 3)]),
    ],
)
def test_pieces_are_found_though_they_repeat_overlap_or_lose_white_space(text, pieces, spans):
    assert list(find_pieces(text, pieces)) == spans


def test_a_piece_that_is_not_in_its_text_stays_with_a_warning(toy_model):
    rewrite = PieceRewriter(str(toy_model), {"runtime": "torch"})
    with pytest.warns(UserWarning, match="left as it is"):
        (pieces,) = rewrite([toy.TEXTS[0]], [["She won.", "She lost her key."]])
    assert [piece.text for piece in pieces] == ["She won.", "Marta lost her key."]
