"""Turning the text that a person gives for an attribute into a value: its place, and its normal form."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from knowitall.results.folder import Folder
from knowitall.results.run import DOCUMENTS, RECORDS
from knowitall.terminal import printable
from schemas.codec import Row, from_row
from schemas.errors import InputError
from schemas.manifest import Manifest
from schemas.records import STORED_ONTOLOGY, PageText
from schemas.verdicts import RecordValue

if TYPE_CHECKING:
    from schemas.ontology import Ontology

Span = tuple[int, int]

_ALIKE = ("'’‘ʼ", '"“”', "-‐‑–—−")
# From here on, scripts put no spaces between words.
_UNSPACED_FROM = "\u0e00"


def plain(text: str) -> str:
    """As it stands in a cell or on a line."""
    return " ".join(printable(text).split())


def attributes_by_class(folder: Folder, manifest: Manifest) -> dict[str, dict[str, Row]]:
    """Each one's `type`, and whether it takes `many` values. As in export, an undeclared one is a text."""
    classes: dict[str, dict[str, Row]] = dict(manifest.settings.get("classes", {}))
    for piece in () if classes else folder.pieces(RECORDS, ["class", "attributes"]):
        lists = piece["attributes"].combine_chunks()
        pairs = {
            "class": piece["class"].take(lists.value_parent_indices()),
            "name": lists.flatten().field("name"),
        }
        for pair in pa.table(pairs).group_by(list(pairs), use_threads=False).aggregate([]).to_pylist():
            classes.setdefault(pair["class"], {})[pair["name"]] = {"type": "text", "many": False}
    return classes


class RunPages:
    """The pages of an extract run, and the ontology that reads values on them."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._pages: dict[str, PageText] = {}

    def fetch(self, urls: Iterable[str]) -> None:
        """Reads several in one pass, in place of those that were read before."""
        rows = self._folder.rows_with(DOCUMENTS, "url", sorted(set(urls))).to_pylist()
        self._pages = {row["url"]: from_row(PageText, row) for row in rows}

    def page(self, url: str) -> PageText:
        if url not in self._pages:
            self.fetch([*self._pages, url][-2:])
        if url not in self._pages:
            raise InputError(f"the run has no page '{url}'. Copy its address from 'knowitall show'.")
        return self._pages[url]

    def read(self, url: str, class_name: str, name: str, text: str) -> RecordValue:
        """Its value is null if the text is not of the attribute's type."""
        # Slow to import, and most verdicts need none of them.
        from schemas.ontology import OntologyError
        from transforms.records.expressions import Expression
        from transforms.records.page import TokenPage
        from transforms.records.values import ValueReader

        spec = self._ontology.classes[class_name].attributes[name]
        try:
            transform = Expression(spec.transform, ("value", "text"), {}) if spec.transform else None
        except OntologyError:  # It calls the user's own functions, which a run does not keep.
            return RecordValue(name, None, None, text)
        page = TokenPage(url, self.page(url).site, "")
        value = ValueReader(spec, self._ontology, transform).read(text, page)
        return RecordValue(name, value.normal if value else None, value.unit if value else None, text)

    @cached_property
    def _ontology(self) -> "Ontology":
        from schemas.ontology import Ontology

        if (stored := self._folder.read_bytes(STORED_ONTOLOGY)) is None:
            raise InputError(
                f"{self._folder.path}: corrections need {STORED_ONTOLOGY}, which is missing. Restore it."
            )
        return Ontology.model_validate_json(stored)


def find_text(page: str, text: str, near: Sequence[RecordValue]) -> Span | None:
    """Where a page has the text as whole words, whatever its spaces and quotes, and its case if need be.

    Of several places, the one nearest to the record's other values is taken.
    """
    words = ("".join(map(_either, word)) for word in text.split())
    before = r"(?<!\w)(?<!\d[.,](?=\d))" if _is_word(text[0]) else ""
    after = r"(?!\w|(?<=\d)[.,]\d)" if _is_word(text[-1]) else ""
    pattern = before + r"\s+".join(words) + after
    for flags in (re.NOFLAG, re.IGNORECASE):
        if spans := [found.span() for found in re.finditer(pattern, page, flags)]:
            starts = [value.start for value in near if value.start is not None] or [0]
            return min(spans, key=lambda span: min(abs(span[0] - start) for start in starts))
    return None


def with_currency(page: str, span: Span) -> Span:
    """People leave out the sign that stands beside an amount."""
    start, end = span
    for sign, wider in (
        (page[start - 1 : start], (start - 1, end)),
        (page[end : end + 1], (start, end + 1)),
        (page[max(0, start - 2) : start].rstrip(" \xa0"), (start - 2, end)),
        (page[end : end + 2].lstrip(" \xa0"), (start, end + 2)),
    ):
        if len(sign) == 1 and unicodedata.category(sign) == "Sc":
            return wider if page[start].isdigit() and page[end - 1].isdigit() else span
    return span


def _either(character: str) -> str:
    return next((f"[{group}]" for group in _ALIKE if character in group), re.escape(character))


def _is_word(character: str) -> bool:
    return character.isalnum() and character < _UNSPACED_FROM
