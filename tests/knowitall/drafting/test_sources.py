import json

import pytest
from rdflib import Graph
from ruamel.yaml import YAML

from knowitall.cli import main
from knowitall.drafting.sources import draft
from knowitall.jobs.ontology_files import load_ontology
from schemas.errors import InputError

TURTLE = """
@prefix : <http://example.org/o#> . @prefix s: <https://schema.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Work a owl:Class . :Car a owl:Class .
:Book a owl:Class ; rdfs:subClassOf :Work,
  [a owl:Restriction ; owl:onProperty :hasAuthor ; owl:minCardinality 1] .
:title rdfs:domain :Work ; rdfs:comment "Titel"@de, "What it is <b>called</b>. More words."@en .
:pages rdfs:domain [owl:unionOf (:Book :Car)] ; rdfs:range xsd:integer .
:P577 s:domainIncludes :Work ; s:rangeIncludes s:Text, s:Date ; rdfs:label "date published" .
:old s:domainIncludes :Book ; s:supersededBy :pages .
:wheels rdfs:domain :Car .
:offers s:domainIncludes :Work ; s:rangeIncludes :Offer . :price s:domainIncludes :Offer .
"""
SCHEMA = {
    "title": "Job posting",
    "required": ["title", "pay"],
    "properties": {
        "title": {"type": "string", "description": "The role: yes # no"},
        "posted": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]},
        "skills": {"type": "array", "items": {"type": "string"}},
        "pay": {"allOf": [{"$ref": "#/$defs/Pay"}]},
    },
    "$defs": {
        "Pay": {"properties": {"unit-price": {"type": "number"}, "hours": {"type": ["integer", "null"]}}}
    },
}


def classes(text):
    return YAML(typ="safe").load(text)["classes"]


def file(folder, name, content):
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return folder / name


def test_a_list_of_fields(tmp_path):
    fields = "title, Date posted,cost:price,authors,hours:one,cast:list,weight:quantity:kg,price:text,"
    assert main(["draft", fields, "--class", "Book", "--out", str(tmp_path / "o.yaml")]) == 0
    attributes = load_ontology(tmp_path / "o.yaml").ontology.classes["Book"].attributes
    assert [(name, a.type, a.cardinality != "0..1") for name, a in attributes.items()] == [
        ("title", "text", False),
        ("Date_posted", "date", False),
        ("cost", "price", False),
        ("authors", "text", True),
        ("hours", "text", False),
        ("cast", "text", True),
        ("weight", "quantity", False),
        ("price", "text", False),
    ]
    assert draft(file(tmp_path, "f.csv", "\ufefftitle;price\r\nUp;5\r\n")) == draft(["title", "price"])
    sheet = "Books in stock\n\n,title,price\n0,Up,5\n"
    assert draft(file(tmp_path, "g.csv", sheet)) == draft("title，price") == draft(["title", "price"])
    assert draft("cafe\u0301") == draft("café")


def test_a_json_schema(tmp_path):
    assert classes(draft(file(tmp_path, "s.json", SCHEMA)))["Job_posting"]["attributes"] == {
        "title": {"type": "text", "cardinality": "1", "description": "The role: yes # no"},
        "posted": {"type": "date"},
        "skills": {"type": "text", "cardinality": "0..*"},
        "pay_unit_price": {"type": "price"},
        "pay_hours": {"type": "number"},
    }
    assert list(classes(draft(SCHEMA, class_name="Pay"))["Pay"]["attributes"]) == ["unit_price", "hours"]


@pytest.mark.parametrize(
    ("name", "syntax"), [("o.ttl", "turtle"), ("o.owl", "xml"), ("o.owl", "turtle"), ("o.jsonld", "json-ld")]
)
def test_a_class_of_a_domain_ontology(tmp_path, name, syntax):
    source = file(tmp_path, name, Graph().parse(data=TURTLE).serialize(format=syntax))
    attributes = classes(draft(source, class_name="book"))["Book"]["attributes"]
    assert next(iter(attributes)) == "title"
    assert attributes == {
        "title": {"type": "text", "description": "What it is called"},
        "author": {"type": "text", "cardinality": "1..*"},
        "pages": {"type": "number"},
        "date_published": {"type": "date"},
        "price": {"type": "price"},
    }


@pytest.mark.parametrize(
    ("name", "content", "class_name", "message"),
    [
        ("f.txt", "title,price:prize", None, "Did you mean 'price'"),
        ("f.txt", "title\ntitle", None, "given twice"),
        ("f.txt", "weight:quantity", None, "needs a unit"),
        ("f.txt", "weight:quantity:zorks", None, "no unit"),
        ("o.ttl", TURTLE, "Bok", "Did you mean 'Book'"),
        ("o.ttl", TURTLE, None, "name one with --class"),
        ("o.ttl", "not turtle", None, "cannot be read as turtle"),
        ("s.json", "{", None, "not JSON"),
        ("s.json", {"$ref": "#"}, None, "circle"),
        ("s.json", {"properties": {"a": {"$ref": "other.json#/a"}}}, None, "not in this file"),
        ("o.jsonld", {"@context": "context.jsonld", "@graph": []}, None, "not fetched"),
    ],
)
def test_a_bad_source_is_refused_with_its_cause(tmp_path, name, content, class_name, message):
    with pytest.raises(InputError, match=message):
        draft(file(tmp_path, name, content), class_name=class_name)


def test_an_edited_draft_is_not_overwritten(tmp_path):
    edited = file(tmp_path, "o.yaml", "# mine")
    with pytest.raises(InputError, match="exists"):
        draft("title", out=edited)
    assert edited.read_text() == "# mine"
