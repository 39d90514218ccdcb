"""An outline from a JSON Schema, such as Pydantic or an OpenAPI file gives."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any
from urllib.parse import unquote

from knowitall.drafting.outline import Outline, attribute, identifier
from schemas.errors import InputError
from schemas.ontology import DEFAULT_CLASS, MAX_VALUES
from schemas.user_files import did_you_mean
from transforms.records.derived.fields import type_by_name

Schema = dict[str, Any]

_FORMATS = {
    "date": "date", "date-time": "date", "time": "time", "email": "email", "idn-email": "email", "uri": "url",
    "iri": "url", "uri-reference": "url", "url": "url",
}  # fmt: skip
_DEPTH = 3
_MAX_PROPERTIES = 1_000
_MAX_STEPS = 100_000
_PASSAGE_CHARACTERS = 1_000


def from_json_schema(root: Schema, class_name: str | None, source: str) -> Outline:
    """`class_name` picks one of its definitions, or else names the record."""
    reader, components = _Reader(root, source), _mapping(root.get("components"))
    named = (
        _mapping(root.get("definitions")) | _mapping(root.get("$defs")) | _mapping(components.get("schemas"))
    )
    schema = reader.resolved(named.get(class_name or "", root))
    is_list = "items" in schema
    schema = reader.resolved(schema["items"]) if is_list else schema
    if not _mapping(schema.get("properties")):
        advice = f"Name a definition with --class. {did_you_mean(class_name or '', named)}" if named else ""
        raise InputError(f"{source}: the schema has no 'properties'. {advice or 'Give that of an object.'}")
    attributes = dict(
        islice(reader.attributes(schema, "", 0, is_optional=False, is_many=False), _MAX_PROPERTIES)
    )
    if not attributes:
        raise InputError(f"{source}: none of the schema's properties is a text, a number or a list of them.")
    name = identifier(class_name or str(schema.get("title") or "")) or DEFAULT_CLASS
    return Outline(name, attributes, "many" if is_list else "auto").keep()


def _mapping(value: object) -> Schema:
    return dict(value) if isinstance(value, Mapping) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


class _Reader:
    def __init__(self, root: Schema, source: str) -> None:
        self._root, self._source, self._steps = root, source, 0

    def resolved(self, written: object, depth: int = 0) -> Schema:
        """With references followed, all of `allOf` merged, and the first choice that is not null."""
        self._steps += 1
        if depth > 30 or self._steps > _MAX_STEPS:
            raise InputError(
                f"{self._source}: its references go round in a circle, or are too many to follow."
            )
        schema = _mapping(written)
        choices = [
            c for c in _list(schema.get("anyOf") or schema.get("oneOf")) if _mapping(c).get("type") != "null"
        ]
        parts = [self._target(schema["$ref"])] if isinstance(schema.get("$ref"), str) else []
        merged: Schema = {}
        for part in (
            *(self.resolved(p, depth + 1) for p in (*parts, *_list(schema.get("allOf")), *choices[:1])),
            schema,
        ):
            merged |= part | {
                "properties": _mapping(merged.get("properties")) | _mapping(part.get("properties")),
                "required": _list(merged.get("required")) + _list(part.get("required")),
            }
        merged["nullable"] = len(choices) < len(
            _list(schema.get("anyOf") or schema.get("oneOf"))
        ) or schema.get("nullable")
        return merged

    def _target(self, reference: str) -> object:
        target: object = self._root if reference.startswith("#") else None
        for step in unquote(reference).split("/")[1:]:
            target = _mapping(target).get(step.replace("~1", "/").replace("~0", "~"))
        if target is None:
            raise InputError(
                f"{self._source}: $ref '{reference}' is not in this file. Copy its definition into $defs."
            )
        return target

    def attributes(
        self, schema: Schema, prefix: str, depth: int, *, is_optional: bool, is_many: bool
    ) -> Iterator[tuple[str, dict[str, str]]]:
        """A nested object's properties become attributes such as address_city."""
        for key, written in schema["properties"].items():
            if not (name := identifier(f"{prefix} {key}")):
                continue
            outer = self.resolved(written)
            is_array = "items" in outer or "array" in _list(outer.get("type"))
            inner = self.resolved(outer.get("items")) if is_array else outer
            may_be_null = outer["nullable"] or "null" in _list(outer.get("type"))
            optional = bool(is_optional or may_be_null or key not in schema["required"])
            if not inner["properties"]:
                least = int(not optional and (not is_array or bool(outer.get("minItems"))))
                limit = str(outer.get("maxItems")).removesuffix(".0")
                is_limited = limit.isdecimal() and 0 < int(limit[:9]) < MAX_VALUES
                most = int(limit) if is_limited else "*" if is_array or is_many else 1
                cardinality = "1" if least == most == 1 else f"{least}..{most}"
                kind, unit = _type(name, inner)
                yield (
                    name,
                    attribute(kind, cardinality, outer.get("description") or inner.get("description"), unit),
                )
            elif depth < _DEPTH:
                yield from self.attributes(
                    inner, name, depth + 1, is_optional=optional or is_array, is_many=is_many or is_array
                )


def _type(name: str, schema: Schema) -> tuple[str, str]:
    by_name, stated = type_by_name(name), _FORMATS.get(str(schema.get("format")))
    if schema.get("format") == "duration":
        return "quantity", "minute"
    if stated:
        return "image" if (stated, by_name) == ("url", "image") else stated, ""
    if any(kind in ("number", "integer") for kind in _list(schema.get("type"))):
        return "price" if by_name == "price" else "number", ""
    longest = schema.get("maxLength")
    return by_name or (
        "passage" if isinstance(longest, int) and longest >= _PASSAGE_CHARACTERS else "text"
    ), ""
