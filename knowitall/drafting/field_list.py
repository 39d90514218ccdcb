"""Fields as a user types them: title,author,price:price."""

import re
from collections.abc import Sequence
from typing import get_args

from knowitall.drafting.outline import Outline, attribute, identifier
from schemas.errors import InputError
from schemas.ontology import DEFAULT_CLASS, ValueType
from schemas.user_files import did_you_mean
from transforms.language.words import singular
from transforms.records.derived.fields import type_by_name
from transforms.records.derived.meaning import words_of

_TYPES: tuple[str, ...] = get_args(ValueType)
_SHAPE = "title,author,price:price"


def from_fields(fields: str | Sequence[str], class_name: str | None = None) -> Outline:
    """Each is NAME, or NAME:TYPE, with :UNIT after a quantity and :list or :one at the end."""
    written = re.split(r"[,;\t\n，；、]", fields) if isinstance(fields, str) else fields
    attributes = {}
    for each in filter(None, map(str.strip, written)):
        typed, *options = (part.strip(" \"'") for part in each.split(":"))
        if not (name := identifier(typed)):
            raise InputError(f"fields: '{each}' has no name. Write them as in {_SHAPE}.")
        if name in attributes:
            raise InputError(f"fields: '{name}' is given twice. Remove one.")
        attributes[name] = _attribute(name, options)
    if not attributes:
        raise InputError(f"fields: none is given. Write them as in {_SHAPE}.")
    return Outline(identifier(class_name or "") or DEFAULT_CLASS, attributes)


def _attribute(name: str, options: list[str]) -> dict[str, str]:
    count = options.pop().lower() if options and options[-1].lower() in ("list", "one") else None
    kind = options.pop(0).lower() if options else type_by_name(name) or "text"
    if kind not in _TYPES:
        raise InputError(
            f"fields: '{kind}' is no type, in '{name}:{kind}'. {did_you_mean(kind, (*_TYPES, 'list'))}"
        )
    if len(options) != (kind == "quantity"):
        raise InputError(
            f"fields: a quantity needs a unit, and no other type has one. Write '{name}:quantity:kg'."
        )
    last = "".join(words_of(name)[-1:])
    is_plural = singular(last) != last and kind not in ("passage", "number", "quantity")
    return attribute(
        kind, "0..*" if count == "list" or (is_plural and not count) else "0..1", unit="".join(options)
    )
