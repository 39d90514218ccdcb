"""A record while a person corrects it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from knowitall.results.text import note
from knowitall.review.values import RunPages, Span, find_text, plain, with_currency
from schemas.codec import Row
from schemas.errors import InputError
from schemas.verdicts import RecordValue, RecordVerdict

SEPARATOR = "|"
ADDRESSES = ("url", "image")
"""The types whose values a page may link to without printing them."""


@dataclass(frozen=True)
class Draft:
    verdict: RecordVerdict
    """As it would be stored if the record were accepted now."""
    attributes: dict[str, Row]
    """The `type` of each that its class has, and whether it takes `many` values."""

    def values(self, name: str) -> list[RecordValue]:
        return [value for value in self.verdict.right if value.name == name]

    def texts(self, name: str) -> list[str]:
        """A value that the page repeats stands once."""
        return list({value.value or value.text: plain(value.text) for value in self.values(name)}.values())

    def written(self, name: str) -> str:
        return f" {SEPARATOR} ".join(self.texts(name))

    def pieces(self, name: str, written: str) -> list[str]:
        """The texts of a cell or a line. A value that has the separator in it stays whole."""
        if not self.attributes[name]["many"]:
            return [written] if written else []
        known = [text for text in self.texts(name) if SEPARATOR in text and text in written]
        for text in known:
            written = written.replace(text, SEPARATOR)
        return [*known, *filter(None, map(str.strip, written.split(SEPARATOR)))]

    def with_texts(self, pages: RunPages, name: str, texts: Sequence[tuple[str, Span | None]]) -> "Draft":
        """With these values for one attribute. A span says where in the page a text was chosen."""
        if len(texts) > 1 and not self.attributes[name]["many"] and len(texts) > len(self.values(name)):
            raise InputError(f"a record has one {name}, and this one was given {len(texts)}. Keep one.")
        had = [value for value in (*self.verdict.right, *self.verdict.found) if value.name == name]
        chosen: dict[RecordValue, None] = {}
        for text, span in texts:
            if same := next((value for value in had if plain(value.text) == plain(text)), None):
                chosen |= {value: None for value in had if value == same or _is_repeat(value, same)}
            else:
                chosen[self._new_value(pages, name, text, span)] = None
        others = [value for value in self.verdict.right if value.name != name]
        # In the order in which they were found, so that a correction that is taken back leaves no trace.
        places = {value: place for place, value in enumerate(self.verdict.found)}
        right = sorted([*others, *chosen], key=lambda value: places.get(value, len(places)))
        return replace(self, verdict=replace(self.verdict, right=tuple(right)))

    def _new_value(self, pages: RunPages, name: str, text: str, span: Span | None) -> RecordValue:
        url, kind = self.verdict.url, self.attributes[name]["type"]
        page = pages.page(url).text
        if span is None or plain(page[slice(*span)]) != plain(text):
            span = find_text(page, text, self.verdict.right or self.verdict.found)
        if span and kind == "price":
            span = with_currency(page, span)
        value = pages.read(url, self.verdict.class_, name, page[slice(*span)] if span else text)
        if span is None and value.value is None:
            raise InputError(f"'{text}' is not on the page, and is no {kind}. Copy the {name} from the page.")
        if value.value is None:
            note(f"'{text}' cannot be read as a {name}. It is kept for training, and left out of the tables.")
        elif span is None and kind not in ADDRESSES:
            note(f"The {name} '{text}' is kept, but it is not in the text of {url}, so it may teach nothing.")
        return replace(value, start=span[0], end=span[1]) if span else value


def _is_repeat(value: RecordValue, of: RecordValue) -> bool:
    return value.value is not None and (value.value, value.unit) == (of.value, of.unit)
