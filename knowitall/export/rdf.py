"""Facts and records as RDF, with W3C PROV provenance. Written as a stream, in Turtle or N-Triples."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import TextIO
from urllib.parse import quote

from knowitall.selection import ACCEPTED, REJECTED
from schemas.codec import Row
from schemas.errors import InputError
from schemas.identity import name_key

DEFAULT_BASE = "urn:knowitall:"
_PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "kia": "urn:knowitall:vocabulary#",
}
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")

Description = tuple[str, list[tuple[str, str | None]]]
"""A subject with its properties and objects, as Turtle terms. An object of None is left out."""


class Graph:
    def __init__(self, base: str, asserted_from: float) -> None:
        if not _SCHEME.match(base) or _escape_iri(base) != base:
            raise InputError(
                f"--base {base}: this is not an absolute IRI. Give one like https://example.org/kb/."
            )
        self._base = base if base.endswith(("/", "#", ":")) else base + "/"
        self._asserted_from = asserted_from

    def write(self, stream: TextIO, groups: Iterable[Iterable[Description]], turtle: bool) -> None:
        if turtle:
            stream.writelines(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in _PREFIXES.items())
        for group in groups:
            for subject, properties in group:
                pairs = [(name, term) for name, term in properties if term is not None]
                if turtle:
                    stream.write(f"\n{subject} " + " ;\n    ".join(map(" ".join, pairs)) + " .\n")
                else:
                    stream.writelines(
                        f"{subject} {_expand(name)} {_expand(term)} .\n" for name, term in pairs
                    )

    def fact(self, fact: Row) -> Iterator[Description]:
        """A statement about the triple for every fact, and the triple itself only for a trusted one."""
        node, predicate = self._iri("fact", fact["fact_id"]), self._iri("schema", fact["predicate"])
        things = [self._iri("thing", name_key(name).replace(" ", "_")) for name in fact["arguments"]]
        for thing, name in zip(things, fact["arguments"], strict=True):
            aliases = fact["aliases"] if len(things) == 1 else []
            yield (
                thing,
                [("rdfs:label", _text(name)), *(("skos:altLabel", _text(alias)) for alias in aliases)],
            )
        statement: list[tuple[str, str | None]]
        if len(things) > 2:
            places = [(f"kia:argument{number}", thing) for number, thing in enumerate(things, 1)]
            statement = [("rdf:type", "kia:Tuple"), ("kia:relation", predicate), *places]
        else:
            verb, target = ("rdf:type", predicate) if len(things) == 1 else (predicate, things[1])
            statement = [("rdf:type", "rdf:Statement"), ("rdf:subject", things[0])]
            statement += [("rdf:predicate", verb), ("rdf:object", target)]
            probable = fact["probability"] >= self._asserted_from and fact["verdict"] != REJECTED
            if probable or fact["verdict"] == ACCEPTED:
                yield things[0], [(verb, target)]
        mentions = {
            self._iri("fact", fact["fact_id"], str(at)): one for at, one in enumerate(fact["evidence"], 1)
        }
        statement += [
            ("kia:probability", _number(fact["probability"])),
            ("kia:verdict", _text(fact["verdict"])),
        ]
        yield node, [*statement, *(("prov:wasDerivedFrom", mention) for mention in mentions)]
        for iri, mention in mentions.items():
            quotation = [
                ("prov:value", _text(mention["sentence"])),
                ("prov:wasQuotedFrom", self._page(mention["url"])),
            ]
            span = [(f"kia:{name}", _number(mention[name])) for name in ("start", "end", "page")]
            how = [(f"kia:{name}", _text(mention[name])) for name in ("rule", "qualifier")]
            yield iri, [("rdf:type", "prov:Entity"), *quotation, *span, *how]

    def record(self, record: Row) -> Iterator[Description]:
        node, page = self._iri("record", record["record_id"]), self._page(record["url"])
        kind = "kia:StandaloneValue" if record["standalone"] else self._iri("schema", record["class"])
        yield (
            node,
            [
                ("rdf:type", kind),
                ("kia:probability", _number(record["probability"])),
                ("prov:wasDerivedFrom", page),
            ],
        )
        for number, item in enumerate(record["attributes"], 1):
            name, value = self._iri("schema", item["name"]), _text(item["value"])
            yield node, [(name, value)]
            statement = [("rdf:subject", node), ("rdf:predicate", name), ("rdf:object", value)]
            figures = [(f"kia:{field}", _number(item[field])) for field in ("probability", "start", "end")]
            source = [
                ("kia:unit", _text(item["unit"])),
                ("prov:value", _text(item["text"])),
                ("prov:wasQuotedFrom", page),
            ]
            iri = self._iri("record", record["record_id"], str(number))
            yield iri, [("rdf:type", "rdf:Statement"), *statement, *figures, *source]

    def _iri(self, *steps: str) -> str:
        return f"<{self._base}{'/'.join(quote(step, safe='') for step in steps)}>"

    def _page(self, url: str) -> str:
        if url.startswith("/"):
            return f"<{PurePosixPath(url).as_uri()}>"
        return f"<{_escape_iri(url)}>" if _SCHEME.match(url) else self._iri("document", url)


def _escape_iri(iri: str) -> str:
    address, mark, fragment = _STRAY_PERCENT.sub("%25", iri).partition("#")
    return mark.join(quote(part, safe="%/:?@!$&'()*+,;=") for part in (address, fragment))


def _text(text: str | None) -> str | None:
    # JSON's string escapes are a subset of Turtle's.
    return None if text is None else json.dumps(text, ensure_ascii=False)


def _number(number: float | None) -> str | None:
    return (
        None if number is None else f'"{number!r}"^^xsd:{"integer" if isinstance(number, int) else "double"}'
    )


def _expand(term: str) -> str:
    if term.endswith((">", '"')):
        return term
    literal, marker, name = term.rpartition("^^")
    prefix, _, local = name.partition(":")
    return f"{literal}{marker}<{_PREFIXES[prefix]}{local}>"
