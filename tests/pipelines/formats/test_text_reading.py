import pytest

from anaphor.pipelines.formats.files import read_text, stream_lines


@pytest.mark.parametrize("encoding", ["utf-8", "UTF8", "utf-8-sig"])
def test_a_byte_order_mark_is_no_text_under_any_name_of_utf_8(encoding, tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("Marta left.", encoding="utf-8-sig")
    assert read_text(path, encoding) == "Marta left."
    assert list(stream_lines(path, encoding)) == [(1, "Marta left.")]
