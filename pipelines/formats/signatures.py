"""Tells from a file's first bytes why it cannot be read as text, so that the message names the cause."""

import codecs
import re

HEAD_BYTES = 512
_AS_TEXT = "save its text as .txt first"
_SIGNATURES = {
    rb"\s*%PDF-\d": f"a PDF file, not text; {_AS_TEXT}, as with pdftotext",
    rb"PK\x03\x04": "a zip archive, such as a .docx, .xlsx, .odt or .epub file; save it as .txt or .csv, or unpack it",
    rb"\xd0\xcf\x11\xe0": "an Office file, such as .doc, .xls or .msg; save it as .txt or .csv",
    rb"\{\\rtf\d": f"an RTF file, not plain text; {_AS_TEXT}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "an image, not text",
    rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ": "compressed; unpack it, or give it as a file that ends in .gz, .bz2 or .xz",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": "an archive (zstd, 7z, RAR or tar); unpack it first",
    rb"PAR1\x15": "Parquet, not text; give it as a file that ends in .parquet",
    rb"ARROW1\0|\xff\xff\xff\xff": "an Arrow file, not text; save it as Parquet",
    rb"SQLite format 3\0": "an SQLite database, not text; export its rows as .csv",
}
# UTF-32's marks start as UTF-16's do.
_MARKS = {"utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)}


def why_not_text(head: bytes, encoding: str) -> str | None:
    """Whatever the encoding, as some decode any bytes. It never picks one: it only says which to name."""
    for signature, cause in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return f"this is {cause}"
    name = codecs.lookup(encoding).name
    if marked := next((wide for wide, marks in _MARKS.items() if head.startswith(marks)), None):
        return None if name.startswith(marked) else f"this is {marked.upper()} text; add --encoding {marked}"
    if head.count(0) < 2 or name.startswith(("utf-16-", "utf-32-")):
        return None
    even = head[::2].count(0)
    odd = head[1::2].count(0)
    if b"\0\0" in head or 4 * min(even, odd) > max(even, odd):
        return "this holds NUL characters, so it is a binary file, or else UTF-32 that --encoding must name"
    return f"this seems to be UTF-16 without a byte order mark; add --encoding utf-16-{'le' if odd > even else 'be'}"
