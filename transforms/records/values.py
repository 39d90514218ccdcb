"""The types of attributes: where a page prints such a value, and its normal form."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from typing import Any

import phonenumbers
from dateutil import parser as dates

from schemas.identity import name_key
from schemas.ontology import AttributeSpec, Ontology, OntologyError
from transforms.records import notation
from transforms.records.page import TAG, Span, TokenPage
from transforms.values import pages
from transforms.values.amounts import plain
from transforms.values.currencies import currency_code


@dataclass(frozen=True)
class Value:
    normal: str
    unit: str | None = None
    number: float | None = None

    @cached_property
    def key(self) -> str:
        """Equal for two mentions of one value."""
        return self.normal if self.number is not None else squeezed(self.normal)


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
        if attribute.type == "quantity":
            if attribute.unit is None:
                raise OntologyError("a quantity needs a unit. Add one, such as 'unit: inch'.")
            for name in (attribute.unit, *attribute.unit_names.values()):
                if _convert(1, name, attribute.unit) is None:
                    raise OntologyError(
                        f"'{name}' is no unit, or measures something else. Write one such as inch or degC."
                    )

    def find(self, page: TokenPage) -> Iterator[Span]:
        """The spans that are written as values of this type usually are."""
        kind = self._attribute.type
        if kind == "price":
            offsets = pages.find_prices(page.text, lambda at: _after_tag(page, at))
        elif kind == "quantity":
            offsets = notation.find_quantities(page.text, lambda name: self._in_unit(1, name) is not None)
        else:
            offsets = (found.span() for found in notation.FINDERS[kind].finditer(page.text))
        return filter(None, (page.span_at(start, end) for start, end in offsets))

    def read(self, text: str, page: TokenPage) -> Value | None:
        """The value that `text` spells, or None if it is not of this type."""
        domain = page.site.rpartition(".")[2].upper() if self._attribute.type == "phone" else ""
        return self._read(text, "GB" if domain == "UK" else domain)

    def read_stated(self, text: str, currency: str | None, page: TokenPage) -> Value | None:
        """The same for markup, where a point is always decimal and types are given as URLs."""
        kind = self._attribute.type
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
        if kind == "text":
            return Value(text)
        if kind == "phone":
            return _phone(text, (domain, self._ontology.region))
        if kind == "email":
            address = notation.plain_email(text)
            return Value(address) if address else None
        if kind == "url":
            return (
                Value(text if "://" in text else f"http://{text}") if notation.URL.fullmatch(text) else None
            )
        if kind == "time":
            return _time(text, self._attribute.afternoon_until)
        if kind == "date":
            date = pages.read_date(text, self._ontology.day_first)
            return Value(date) if date else None
        return self._amount(text)

    def _amount(self, text: str) -> Value | None:
        is_price = self._attribute.type == "price"
        parts = pages.read_amount(text, self._ontology.decimal_separator, is_price)
        if parts is None:
            return None
        before, amount, after = parts
        if is_price:
            return _numeric(amount, currency_code(before or after))
        amount = -amount if before.endswith(("-", "−")) else amount
        if self._attribute.type == "number":
            return _numeric(amount, self._attribute.unit)
        converted = self._in_unit(float(amount), after.lstrip("- ")) if after else float(amount)
        return None if converted is None else _numeric(Decimal(f"{converted:.6g}"), self._attribute.unit)

    def _in_unit(self, amount: float, name: str) -> float | None:
        names, unit = self._attribute.unit_names, self._attribute.unit or ""
        spellings = (names.get(name) or names.get(name.lower()) or name, name.lower())
        return next((x for x in (_convert(amount, s, unit) for s in spellings) if x is not None), None)


def _after_tag(page: TokenPage, offset: int) -> bool:
    token = bisect_right(page.ends, offset)
    span = page.span_at(offset, page.ends[token]) if token < len(page.ends) else None
    return span is not None and bool(page.gaps[span[0]] & TAG)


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


@cache
def _units() -> Any:
    import pint

    return pint.UnitRegistry()


@lru_cache(maxsize=20_000)
def _convert(amount: float, source: str, target: str) -> float | None:
    # Pint evaluates arithmetic in a unit, so powers are held to one digit.
    if not all(re.fullmatch(notation.UNIT, unit) for unit in (source, target)):
        return None
    try:
        return float(_units().Quantity(amount, source).to(target).magnitude)
    except Exception:  # Pint's parser raises errors of many unrelated types.
        return None
