"""Two French corpora that share some novels: fr-LitBank, with LitBank's types, and Democrat, with all."""

import re
from collections import defaultdict
from pathlib import Path

from ...pipelines.formats.brackets import BracketReader
from ...pipelines.formats.conll_columns import BLANKS
from ...pipelines.formats.files import DEFAULT_ENCODING, error_at, numbered_lines, read_text
from ...pipelines.languages.table import LANGUAGES
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .holding_out import split_by_name
from .named import Download, find_files
from .splits import required_split
from .tokenised import PARAGRAPH, raw_document, written_out
from .xml_files import read_annotated_text

FR_LITBANK = Download("https://github.com/lattice-8094/fr-litbank", "CC BY-SA", "the Lattice laboratory")
DEMOCRAT = Download(
    "https://github.com/boberle/coreference_databases", "CC BY-SA 4.0", "Landragin 2016; Wilkens et al. 2020"
)

# None of these is in Democrat's dev or test file.
_HELD_OUT_NOVELS = {"dev": ("Pauline", "Le_ventre_de_Paris"), "test": ("Nemoville", "Le_diable_au_corps")}
_BRACE = re.compile(r'\{(?P<entity>[^\s{}:]+):EN="(?P<type>[^"]*)" +|[{}]')
# The format puts a space after a mention, wherever the text had none.
_ADDED_SPACE = re.compile(r"(?<=\}) +(?=[},.)…]|-[\w{])|(?<=\w['’]) +(?=\{)|(?<=\w['’]\}) +|(?<= ) +")
_SETTINGS = re.compile(r"^#[A-Z-]+:.*", re.MULTILINE)
# A verb stands for the subject that it lacks. Nothing but its form tells it from a noun.
_VERB = re.compile(r"(?:s['’])?[^\W\d_A-ZÀ-Ý]*(?:ait|aient|èrent|irent|urent|ez|[^a]it|ut|int|a|[ae]nons)|[A-Z]\w+ez")
_NOT_VERBS = ("papa", "nuit", "minuit", "villa", "portrait", "petit", "bandit", "esprit", "lit", "conscrit")

_DEMOCRAT_COLUMNS = 15
_FORM, _TAG, _PARAGRAPH = 1, 3, 11
_DEMOCRAT_HEADER = re.compile(r"#begin document \((?:\w+/)?(.*)\)")
_NOT_FICTION = ("articleswiki", "ungroupped")


def read_fr_litbank(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    paths = find_files(data_dir, source, "sacr/*.sacr", FR_LITBANK.address)
    return [_novel(path, encoding) for path in split_by_name(paths, required_split(split), _HELD_OUT_NOVELS)]


def _novel(path: Path, encoding: str) -> Document:
    """Times are left out, as LitBank has none."""
    marked = _ADDED_SPACE.sub("", _SETTINGS.sub("", read_annotated_text(path, encoding)))
    text = ""
    done = 0
    unclosed: list[tuple[re.Match[str], int]] = []
    chains: dict[str, list[Span]] = defaultdict(list)
    for brace in _BRACE.finditer(marked):
        text += marked[done : brace.start()]
        done = brace.end()
        if brace["entity"]:
            unclosed.append((brace, len(text)))
            continue
        if brace[0] == "{" or not unclosed:
            cause = 'expected mentions such as {name:EN="p PER" words}'
            raise error_at(path, marked.count("\n", 0, done) + 1, f"{cause}, found a stray {brace[0]!r}")
        opening, start = unclosed.pop()
        is_elided = marked[done : done + 1] in ("'", "’") and len(text) - start <= 2  # some mark the *j* of *j'*
        if not opening["type"].endswith("TIME") and not _is_verb(text[start:]):
            chains[opening["entity"]].append((start, len(text) + is_elided))
    if unclosed:
        raise error_at(path, marked.count("\n", 0, unclosed[0][0].start()) + 1, "this mention is never closed")
    return raw_document(path.stem, "fr", (text + marked[done:]).rstrip(), chains.values())


def _is_verb(phrase: str) -> bool:
    return bool(_VERB.fullmatch(phrase)) and phrase not in _NOT_VERBS and not LANGUAGES["fr"].is_pronoun(phrase)


def read_democrat(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """From the published dev and test files. Their fiction is train, as it is in fr-LitBank.

    The rest of the test file is test. Of the rest of the dev file, every third text is dev, and the others are train.
    """
    split = required_split(split)
    dev, test = (
        _texts(find_files(data_dir, source, f"dem1921_sg.{part}.conll", DEMOCRAT.address)[0], encoding)
        for part in ("dev", "test")
    )
    if split == "test":
        return [each for each in test if each.id.startswith(_NOT_FICTION)]
    held_out = {each.id for each in dev if each.id.startswith(_NOT_FICTION)}
    held_out = set(sorted(held_out)[1::3])
    if split == "dev":
        return [each for each in dev if each.id in held_out]
    fiction = [each for each in test if not each.id.startswith(_NOT_FICTION)]
    return [each for each in dev if each.id not in held_out] + fiction


def _texts(path: Path, encoding: str) -> list[Document]:
    texts: list[_ParsedText] = []
    for number, line in numbered_lines(read_text(path, encoding)):
        cells = line.strip().split("\t")
        if header := _DEMOCRAT_HEADER.match(line):
            texts.append(_ParsedText(header[1], path))
        elif texts and len(cells) == _DEMOCRAT_COLUMNS:
            texts[-1].read(cells, number)
        elif line.strip() and not line.startswith("#"):
            raise error_at(path, number, f"expected {_DEMOCRAT_COLUMNS} tab-separated columns after '#begin document'")
    return [text.document() for text in texts]


class _ParsedText:
    """*Du* is one word here, and a mention that begins with its *le* begins with it, as in fr-LitBank."""

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.brackets = BracketReader(path)
        self.words: list[str] = []
        self.gaps: dict[int, str] = {}
        self.verbs: set[int] = set()
        self.paragraph = ""
        self.parts_left = 0  # of a contraction

    def read(self, cells: list[str], number: int) -> None:
        if self.parts_left:
            self.parts_left -= 1
        else:
            self._add(cells)
            self.parts_left = 2 * ("-" in cells[0])
        if cells[-1] not in BLANKS:
            self.brackets.read(cells[-1], (len(self.words) - 1, len(self.words)), number)

    def _add(self, cells: list[str]) -> None:
        form = cells[_FORM]
        index = len(self.words)
        before = self.words[-1] if self.words else ""
        is_joining_hyphen = before == "-" and self.gaps.get(index - 1) == ""
        if cells[_PARAGRAPH] != self.paragraph:
            self.gaps[index] = PARAGRAPH
        elif before[-1:] in ("'", "’") or is_joining_hyphen or (form[0] == "-" and form != "--" and before.isalpha()):
            self.gaps[index] = ""
        if cells[_TAG] in ("VERB", "AUX"):
            self.verbs.add(index)
        self.paragraph = cells[_PARAGRAPH]
        self.words.append("—" if form == "--" or (form == "-" and self.gaps.get(index) != "") else form)

    def document(self) -> Document:
        """A verb alone stands for the subject that it lacks."""
        clusters = (
            [(first, end) for first, end in cluster if end - first > 1 or first not in self.verbs]
            for cluster in self.brackets.clusters()
        )
        return written_out(self.name, "fr", self.words, self.gaps, clusters)
