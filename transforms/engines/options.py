"""The options that every engine takes."""

import re
from collections.abc import Sequence
from typing import TypedDict
from urllib.parse import urlsplit

from schemas.engines import EngineSpec
from schemas.errors import InputError
from schemas.user_files import did_you_mean

COMMON_OPTIONS = ("rate", "timeout", "retries", "key", "ca", "window", "page")
MAX_RETRIES = 20
MAX_PAGE_SIZE = 10_000

_RATE = re.compile(r"(\d*\.?\d+)\s*(?:/\s*(s|min|h))?")
_SECONDS = {None: 1, "s": 1, "min": 60, "h": 3600}


class LimitChanges(TypedDict, total=False):
    rate: float | None
    page_size: int
    window: int


def apply_options(spec: EngineSpec, own: Sequence[str]) -> LimitChanges:
    """Check the options, and give the fields of Limits that they set."""
    known = (*COMMON_OPTIONS, *own)
    for name, value in spec.options.items():
        if name not in known:
            raise spec.error(f"there is no option '{name}'. {did_you_mean(name, known)}")
        if not value:
            raise spec.error(f"{name}= has no value. Give one, or leave the option out.")
    whole_option(spec, "retries", 0, 0, MAX_RETRIES)
    changes: LimitChanges = {}
    if "rate" in spec.options:
        changes["rate"] = _rate(spec)
    if "page" in spec.options:
        changes["page_size"] = whole_option(spec, "page", 0, 1, MAX_PAGE_SIZE)
    if "window" in spec.options:
        changes["window"] = whole_option(spec, "window", 0, 1, 10**9)
    return changes


def whole_option(spec: EngineSpec, name: str, default: int, least: int, most: int) -> int:
    text = spec.options.get(name)
    if text is None:
        return default
    if not (text.isdecimal() and least <= int(text) <= most):
        raise spec.error(f"{name}= expects a whole number from {least} to {most:,}.")
    return int(text)


def number_option(spec: EngineSpec, name: str, default: float) -> float:
    text = spec.options.get(name, str(default))
    if not (re.fullmatch(r"\d{0,6}\.?\d{1,6}", text) and float(text) > 0):
        raise spec.error(f"{name}= expects a number of seconds above 0.")
    return float(text)


def web_address(spec: EngineSpec, address: str, example: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[\s#]", address):
        # What was given is not repeated, since it may be a key.
        raise InputError(
            f"engine {spec.name}: expected an address that begins with http:// or https://, as in {example}."
        )
    return address


def _rate(spec: EngineSpec) -> float | None:
    text = spec.options["rate"].lower()
    if text == "none":
        return None
    match = _RATE.fullmatch(text)
    rate = float(match[1]) / _SECONDS[match[2]] if match else 0.0
    if rate < 1 / 3600:
        raise spec.error("rate= expects requests per unit of time, such as 2/s, 30/min or 100/h, or none.")
    return rate
