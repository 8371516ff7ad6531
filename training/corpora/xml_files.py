"""Reads an XML file, and says where in it an error lies."""

from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import error_at, numbered_lines, read_text
from ...pipelines.text.spans import Span


def read_xml(path: Path, encoding: str) -> Element:
    text = read_text(path, encoding)
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise error_at(path, error.position[0], f"broken XML: {str(error).partition(': line')[0]}") from None
    except DefusedXmlException:
        line = next((number for number, line in numbered_lines(text) if "<!ENTITY" in line), 1)
        raise error_at(path, line, "it declares an XML entity, and those are never expanded") from None


def read_annotated_text(path: Path, encoding: str) -> str:
    """A text as the offsets in another file count it, whatever git made of its line ends."""
    return read_text(path, encoding).replace("\r\n", "\n")


def span_in(text: str, start: str | None, end: str | None, path: Path) -> Span:
    """From two attributes, and without white space at its edges."""
    if not (start and end and start.isdecimal() and end.isdecimal() and len(start + end) < 20):
        raise AnaphorError(f"{path}: a span runs from {start!r} to {end!r}, which are not offsets")
    phrase = text[int(start) : int(end)]
    if int(end) > len(text) or not phrase.strip():
        raise AnaphorError(f"{path}: its text has no words from {start} to {end}")
    return int(end) - len(phrase.lstrip()), int(start) + len(phrase.rstrip())
