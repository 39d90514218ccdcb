"""An outline from a class of an OWL or RDFS domain ontology, or of schema.org's vocabulary."""

import logging
import re
from collections.abc import Iterable

from rdflib import OWL, RDF, RDFS, Graph, Literal, URIRef
from rdflib.term import Node

from knowitall.drafting.outline import Outline, attribute, identifier
from schemas.errors import InputError
from schemas.ontology import MAX_VALUES
from schemas.user_files import did_you_mean
from transforms.language.words import commonness
from transforms.records.derived.fields import type_by_name
from transforms.records.derived.meaning import words_of

# By the local name of a range in XML Schema or schema.org. The first that a property has decides.
_TYPES = {
    "image": ("imageobject", "image"),
    "date": ("date", "datetime", "datetimestamp", "gyear", "gyearmonth"),
    "time": ("time",),
    "quantity": ("duration", "daytimeduration"),
    "price": ("monetaryamount", "pricespecification"),
    "text": ("text", "string", "literal", "langstring"),
    "number": (
        "number",
        "integer",
        "int",
        "long",
        "float",
        "double",
        "decimal",
        "nonnegativeinteger",
        "positiveinteger",
    ),
    "url": ("url", "anyuri"),
}
# A class of a large vocabulary inherits far more than anyone wants.
_ACTIVE = 60


def from_rdf(text: str, syntax: str, class_name: str | None, source: str) -> Outline:
    graph = Graph()
    # It logs a trace for each odd literal or name.
    logging.getLogger("rdflib").setLevel(logging.CRITICAL)
    try:
        graph.parse(data=text, format=syntax)
    except Exception as error:  # Its parsers share no class of errors.
        raise InputError(
            f"{source}: it cannot be read as {syntax}: {' '.join(str(error).split())[:200]}"
        ) from error
    vocabulary = _Vocabulary(graph)
    chosen = vocabulary.find_class(class_name, source)
    attributes = {}
    for own in vocabulary.properties(lineage := vocabulary.lineage(chosen)):
        name = vocabulary.name(own)
        kind = vocabulary.type(own, name)
        if kind == "text" and vocabulary.leads_to_price(own) and "price" not in attributes:
            attributes["price"] = attribute("price")
        elif name and name not in attributes:
            cardinality, unit = vocabulary.cardinality(own, lineage), "minute" * (kind == "quantity")
            attributes[name] = attribute(kind, cardinality, vocabulary.text(own, RDFS.comment), unit)
    if not attributes:
        raise InputError(f"{source}: no property has {_local(chosen)} as its domain. Choose another --class.")
    return Outline(vocabulary.name(chosen), attributes).keep(_ACTIVE)


def _local(node: Node) -> str:
    return re.split("[#/:]", str(node))[-1]


class _Vocabulary:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        # schema.org has its own words for these, under http and under https.
        self._terms = {
            name: [term for term in set(graph.predicates()) if _local(term) in (name, f"{name}Includes")]
            for name in ("domain", "range", "supersededBy")
        }

    def _related(self, node: Node, relation: str) -> list[Node]:
        """With each union taken apart."""
        graph, found = self._graph, []
        for target in (target for term in self._terms[relation] for target in graph.objects(node, term)):
            union = graph.value(target, OWL.unionOf)
            found += list(graph.items(union)) if union else [target]
        return found

    def text(self, node: Node, predicate: URIRef) -> str:
        """In English, if it is in several languages."""
        texts = [each for each in self._graph.objects(node, predicate) if isinstance(each, Literal)]
        return str(
            min(texts, key=lambda each: (not (each.language or "en").startswith("en"), str(each)), default="")
        )

    def name(self, node: Node) -> str:
        """Its label where its own name is a code, and without the "has" of hasAuthor."""
        name = (self.text(node, RDFS.label) if re.search(r"\d{3}|^.\d+$", _local(node)) else "") or _local(
            node
        )
        return identifier(re.sub(r"^has[_ ]?([A-Z]|(?<=[_ ]).)", lambda found: found[1].lower(), name))

    def find_class(self, wanted: str | None, source: str) -> Node:
        graph = self._graph
        declared = {each for kind in (RDFS.Class, OWL.Class) for each in graph.subjects(RDF.type, kind)}
        domains = {each for own in self._all_properties() for each in self._related(own, "domain")}
        classes = sorted(
            (each for each in declared | domains if isinstance(each, URIRef)),
            key=lambda c: (c not in domains, str(c)),
        )
        if not classes:
            raise InputError(
                f"{source}: it defines no class. Give an OWL or RDFS ontology, or a JSON Schema."
            )
        for each in classes:
            names = (str(each), _local(each), self.text(each, RDFS.label))
            if wanted and {wanted.casefold(), _local(URIRef(wanted)).casefold()} & {
                n.casefold() for n in names
            }:
                return each
        if not wanted and len(classes) == 1:
            return classes[0]
        advice = did_you_mean(wanted or "", map(_local, classes))
        cause = (
            f"it has no class '{wanted}'"
            if wanted
            else f"it has {len(classes):,} classes, so name one with --class"
        )
        raise InputError(
            f"{source}: {cause}. {advice if len(advice) < 300 else advice[:300].rpartition(',')[0] + ', ...'}"
        )

    def lineage(self, chosen: Node) -> list[Node]:
        """The class and all that it inherits from, restrictions too, the nearest first."""
        graph, found = self._graph, [chosen]
        for each in found:
            parents = [*graph.objects(each, RDFS.subClassOf), *graph.objects(each, OWL.equivalentClass)]
            parents += [
                part for whole in graph.objects(each, OWL.intersectionOf) for part in graph.items(whole)
            ]
            found += [parent for parent in sorted(set(parents), key=str) if parent not in found]
        return [*found, OWL.Thing, RDFS.Resource]

    def _all_properties(self) -> set[Node]:
        return {own for term in self._terms["domain"] for own in self._graph.subjects(term)}

    def properties(self, lineage: list[Node]) -> list[Node]:
        """What names a record first, then the class's own, then inherited ones with the plainest names."""
        graph, ancestors = self._graph, set(lineage)
        domains = {
            own: ancestors.intersection(self._related(own, "domain")) for own in self._all_properties()
        }
        for restriction in lineage:
            if isinstance(own := graph.value(restriction, OWL.onProperty), URIRef):
                domains[own] = {lineage[0]}

        def rank(own: Node) -> tuple[bool, bool, float, str]:
            words = words_of(self.name(own))
            plainness = min(min(map(commonness, words), default=0), 4.5) - 0.7 * len(words)
            is_own = lineage[0] in domains[own]
            return words not in (("name",), ("title",)), not is_own, 0 if is_own else -plainness, str(own)

        return sorted(
            (own for own, found in domains.items() if found and not self._is_retired(own)), key=rank
        )

    def _is_retired(self, own: Node) -> bool:
        return bool(self._related(own, "supersededBy") or self._graph.value(own, OWL.deprecated))

    def type(self, own: Node, name: str) -> str:
        ranges, by_name = {_local(each).lower() for each in self._related(own, "range")}, type_by_name(name)
        kind = next((kind for kind, names in _TYPES.items() if ranges.intersection(names)), "text")
        if "text" in ranges and kind == "image" and by_name != "image":
            return "text"
        return by_name if by_name and kind in ("text", "number", "url") else kind

    def leads_to_price(self, own: Node) -> bool:
        """As schema.org's `offers` does. The price is what is wanted of it."""
        ranges = set(self._related(own, "range"))
        prices = (each for each in self._all_properties() if _local(each) == "price")
        return "offer" in _local(own).lower() and any(
            ranges.intersection(self._related(p, "domain")) for p in prices
        )

    def cardinality(self, own: Node, lineage: Iterable[Node]) -> str:
        """RDF lets anything repeat, but most properties have one value, so only a restriction gives more."""
        graph, least, most = self._graph, 0, None
        for each in (each for each in lineage if graph.value(each, OWL.onProperty) == own):
            for predicate, value in graph.predicate_objects(each):
                kind = _local(predicate).lower().replace("qualified", "")
                number = min(int(str(value)[:9]), MAX_VALUES) if str(value).isdecimal() else 1
                if kind in ("cardinality", "mincardinality", "somevaluesfrom"):
                    least, most = (
                        max(least, number),
                        most or (MAX_VALUES if kind != "somevaluesfrom" else None),
                    )
                if kind in ("cardinality", "maxcardinality"):
                    most = min(max(number, 1), most or MAX_VALUES)
        most = 1 if (own, RDF.type, OWL.FunctionalProperty) in graph else max(most or 1, least)
        return "1" if least >= most == 1 else f"{least}..{'*' if most == MAX_VALUES else most}"
