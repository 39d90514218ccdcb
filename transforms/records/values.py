"""The types of attributes: where a page prints such a value, and its normal form."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any
from urllib.parse import urljoin, urlsplit

import phonenumbers
from dateutil import parser as dates

from schemas.identity import name_key
from schemas.ontology import AttributeSpec, Ontology, OntologyError, ValueType
from transforms.records import notation
from transforms.records.page import TAG, Span, TokenPage
from transforms.values import pages
from transforms.values.amounts import plain
from transforms.values.currencies import currency_code
from transforms.values.page_dates import find_dates, read_date
from transforms.values.quantities import Quantities, as_decimal, convert

_MAX_URL_CHARACTERS = 2_000


@dataclass(slots=True, unsafe_hash=True)
class Value:
    """It is never changed. A frozen class would take three times as long to make."""

    normal: str
    unit: str | None = None
    number: float | None = None
    _key: str | None = field(default=None, compare=False, repr=False)

    @property
    def key(self) -> str:
        """Equal for two mentions of one value."""
        if self._key is None:
            self._key = self.normal if self.number is not None else squeezed(self.normal) or self.normal
        return self._key


def squeezed(text: str) -> str:
    """Without case, accents, punctuation or spaces."""
    return name_key(text).replace(" ", "")


class ValueReader:
    """Reads the values of one attribute."""

    def __init__(
        self,
        attribute: AttributeSpec,
        ontology: Ontology,
        transform: Callable[[Mapping[str, Any]], Any] | None = None,
    ) -> None:
        self._attribute, self._ontology, self._transform = attribute, ontology, transform
        self._read: Callable[[str, str], Value | None] = lru_cache(maxsize=20_000)(self._transformed)
        self._quantities = Quantities(attribute.unit or "", attribute.unit_names, ontology.decimal_separator)
        if attribute.type == "quantity":
            if attribute.unit is None:
                raise OntologyError("a quantity needs a unit. Add one, such as 'unit: inch'.")
            for name in (attribute.unit, *attribute.unit_names.values()):
                if convert(1, name, attribute.unit) is None:
                    raise OntologyError(
                        f"'{name}' is no unit, or measures something else. Write one such as inch or degC."
                    )

    def find(self, page: TokenPage, kind: ValueType) -> Iterator[Span]:
        """The spans that are written as values of a type usually are."""
        text, offsets = pages.ascii_digits(page.text), iter(list[Span]())
        if kind == "price":
            offsets = pages.find_prices(text, lambda at: _after_tag(page, at))
        elif kind == "quantity":
            offsets = self._quantities.find(text)
        elif kind == "date":
            offsets = find_dates(text)
        elif kind == "phone":
            offsets = notation.find_phones(text)
        elif kind == "number":
            offsets = notation.find_numbers(text)
        elif kind in notation.FINDERS:
            offsets = (found.span() for found in notation.FINDERS[kind].finditer(text))
        return filter(None, (page.span_at(start, end) for start, end in offsets))

    def read(self, text: str, page: TokenPage) -> Value | None:
        """The value that `text` spells, or None if it is not of this type."""
        domain = page.site.rpartition(".")[2].upper() if self._attribute.type == "phone" else ""
        return self._read(text, "GB" if domain == "UK" else domain)

    def read_stated(self, text: str, currency: str | None, page: TokenPage) -> Value | None:
        """The same for markup, where a point is always decimal and types are given as URLs."""
        kind = self._attribute.type
        if kind in ("url", "image"):
            return self._apply(_address(text, page.base), text, "")
        if kind in ("price", "number") and re.fullmatch(r"-?\d{1,18}(\.\d{1,18})?", text):
            value: Value | None = self._apply(_numeric(_without_noise(Decimal(text))), text, "")
        else:
            value = self.read(re.sub(r"^https?://schema\.org/|^(mailto|tel):", "", text), page)
        if value and kind == "price" and currency:
            return Value(value.normal, currency_code(currency), value.number)
        return value

    def _transformed(self, text: str, domain: str) -> Value | None:
        return self._apply(self._normalise(text, domain), text, domain)

    def _apply(self, value: Value | None, text: str, domain: str) -> Value | None:
        if value is None or self._transform is None:
            return value
        result = self._transform(
            {"value": value.normal if value.number is None else value.number, "text": text}
        )
        if isinstance(result, int | float) and value.number is not None:
            return _numeric(Decimal(f"{result:.12g}"), value.unit) if math.isfinite(result) else None
        return None if result is None else self._normalise(str(result), domain)

    def _normalise(self, text: str, domain: str) -> Value | None:
        text, kind = " ".join(text.split()), self._attribute.type
        if not text:
            return None
        if kind in ("text", "passage"):
            return Value(text)
        # A year in Persian digits is of the Solar Hijri calendar.
        if kind == "date" and re.search("۱[۳۴][۰-۹]{2}", text):
            return None
        text = pages.ascii_digits(text) if kind not in ("email", "url", "image") else text
        if kind == "phone":
            return _phone(text, (domain, self._ontology.region))
        if kind == "email":
            address = notation.plain_email(text)
            return Value(address) if address else None
        if kind in ("url", "image"):
            is_address = notation.URL.fullmatch(text) or (kind == "url" and notation.DOMAIN.fullmatch(text))
            return Value(text if "://" in text else f"http://{text}") if is_address else None
        if kind == "time":
            return _time(text, self._attribute.afternoon_until)
        if kind == "date":
            date = read_date(text, self._ontology.day_first)
            return Value(date) if date else None
        return self._amount(text)

    def _amount(self, text: str) -> Value | None:
        kind, unit = self._attribute.type, self._attribute.unit
        if kind == "quantity":
            converted = self._quantities.read(text)
            return None if converted is None else _numeric(as_decimal(converted), unit)
        parts = pages.read_amount(text, self._ontology.decimal_separator, kind == "price")
        if parts is None:
            return None
        before, amount, after = parts
        return _numeric(amount, currency_code(before.strip("-− ") or after) if kind == "price" else unit)


def _after_tag(page: TokenPage, offset: int) -> bool:
    token = bisect_right(page.ends, offset)
    span = page.span_at(offset, page.ends[token]) if token < len(page.ends) else None
    return span is not None and bool(page.gaps[span[0]] & TAG)


def _address(written: str, base: str) -> Value | None:
    try:
        url = urljoin(base, f"http://{written}" if written.startswith("www.") else written)
        scheme = urlsplit(url).scheme
    except ValueError:
        return None
    # A page that came from a file has no address to complete its links with.
    is_link = scheme in ("http", "https", "ftp") or scheme == urlsplit(base).scheme
    return Value(url) if written and is_link and len(url) <= _MAX_URL_CHARACTERS else None


def _without_noise(amount: Decimal) -> Decimal:
    """Markup is often written from binary floats, as in 24.9900001."""
    rounded = Decimal(f"{amount:.2f}")
    return rounded if abs(amount - rounded) < amount * Decimal("1e-7") else amount


def _numeric(amount: Decimal, unit: str | None = None) -> Value:
    return Value(plain(amount), unit, float(amount))


def _phone(text: str, regions: tuple[str, str]) -> Value | None:
    digits = re.sub(r"\D", "", text)
    if not 3 <= len(digits) <= 20:
        return None
    for region in filter(phonenumbers.SUPPORTED_REGIONS.__contains__, regions):
        try:
            number = phonenumbers.parse(text, region)
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(number):
            extension = f";ext={number.extension}" if number.extension else ""
            return Value(phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) + extension)
    # A local number or an extension: no country can be claimed for it.
    return Value("+" * text.startswith("+") + digits)


def _time(text: str, afternoon_until: int) -> Value | None:
    text = text.lower().replace("midnight", "12 am")
    text = re.sub(r"(12(:00)? ?)?noon", "12 pm", re.sub(r"(?<=\d) ?[.h:] ?(?=\d\d)", ":", text)).replace(
        ".", ""
    )
    if not re.fullmatch(r"\d\d?(:\d\d){0,2} ?([ap] ?m?)?", text):
        return None
    try:
        time = dates.parse(f"{text}:00" if text.isdecimal() else text.replace(" ", ""))
    except (ValueError, OverflowError):
        return None
    bare = text[-1].isdigit() and text[0] != "0"
    return Value(f"{time.hour + 12 * (bare and time.hour < afternoon_until):02}:{time.minute:02}")
