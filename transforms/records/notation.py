"""How phone numbers, addresses and times are printed. Every repeat here is bounded."""

import re
from collections.abc import Iterator

from transforms.values.magnitudes import magnitude_at
from transforms.values.pages import FRACTION, NUMBER, UNREAD_SCALE

_AT = r"(?: ?@ ?| ?[\[({<] ?(?:at|@) ?[\])}>] ?| [-_]?at[-_]? )"
_DOT = r"(?:\.| ?[\[({<] ?(?:dot|\.) ?[\])}>] ?| [-_]?dot[-_]? )"
_LABEL = r"[\w-]{1,63}"
_USER = rf"\w[\w+'-]{{0,63}}(?:{_DOT}[\w+'-]{{1,63}}){{0,4}}"
# A bare "at" is an ordinary word, so the domain after it must have a spelt-out dot.
_EMAIL = re.compile(
    rf"(?<![\w.+'-]){_USER}(?! at {_LABEL}(?:\.{_LABEL}){{1,5}}+(?! dot ))"
    rf"{_AT}(?:{_LABEL}{_DOT}){{1,5}}[a-z]{{2,24}}\b",
    re.IGNORECASE,
)
_PHONE = re.compile(
    r"(?=[\d(+])(?:(?<![\w+$£€.,/-])|(?<=[^\W\d])(?=[(+]))(?=(?:[-+(). /–]{0,3}\d){7})"
    r"(?:\(?\+ ?\d{1,3}\)?[ .-]{0,2}(?:\( ?0 ?\) ?)?)?(?:1[ .-]?)?"
    r"(?:\( ?\d{1,5} ?\)[ .-]{0,3})?(?:\d{3}[ .-]\d{3}[ .-]\d{4}|(?<=\) )\d{3}[ .-]\d{4}"
    r"|\d{1,12}(?:(?:[ ./–-]| - )\d{2,8}){0,5})(?![\d@])"
)
URL = re.compile(r"(?:https?://|www\.)[^\s<>\"]{2,500}[\w/]", re.IGNORECASE)
DOMAIN = re.compile(r"(?:[a-z\d-]{1,63}\.){1,5}[a-z]{2,24}(?:/\S{0,500})?")
_HALF = r"[ap]\.? ?m\b"
_TIME = re.compile(
    rf"(?<![\w:.])(?:[012]?\d(?::[0-5]\d){{1,2}}(?!\d)(?: ?{_HALF})?|[01]?\d(?:\.[0-5]\d)? ?{_HALF}"
    r"|(?:12(?::00)? ?)?noon\b|midnight\b)",
    re.IGNORECASE,
)
_DATES = re.compile(
    r"(?:\d\d?[./]\d\d?[./](?:19|20)\d\d|\d\d?[./](?:19|20)\d\d|(?:19|20)\d\d-[01]\d-[0-3]\d)(?:\D.{0,20})?"
    r"|(?:19|20)\d\d ?[-–] ?(?:19|20)\d\d"
)
_NUMBER = re.compile(rf"(?<![\w.,/])(?:{FRACTION})|(?>{NUMBER.pattern})(?!{UNREAD_SCALE})")
FINDERS = {"email": _EMAIL, "url": URL, "time": _TIME}


def find_numbers(text: str) -> Iterator[tuple[int, int]]:
    for found in _NUMBER.finditer(text):
        yield found.start(), (magnitude_at(text, found.end()) or found.span()[1:])[0]


def find_phones(text: str) -> Iterator[tuple[int, int]]:
    numbers = (found for found in _PHONE.finditer(text) if sum(map(str.isdigit, found[0])) > 5)
    return (found.span() for found in numbers if not _DATES.fullmatch(found[0]))


def plain_email(text: str) -> str | None:
    address = re.sub(_DOT, ".", re.sub(_AT, "@", text, count=1, flags=re.I), flags=re.I).lower()
    return address if re.fullmatch(r"[\w.+'-]{1,64}@[\w.-]{1,250}\.[a-z]{2,24}", address) else None
