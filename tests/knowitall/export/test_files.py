import json
from datetime import date, datetime, time
from decimal import Decimal

import openpyxl
import pyarrow.parquet as pq
import pytest
import rdflib
from rdflib.namespace import PROV, RDF, RDFS

from tests.made_runs import (
    FACTS,
    FORMULA,
    HOSTILE_FACTS,
    SQL,
    fact,
    facts_run,
    knowitall,
    read_csv,
    records_run,
)

BASE = rdflib.Namespace("https://example.org/kb/")


@pytest.fixture
def run(tmp_path):
    return facts_run(tmp_path / "run", FACTS + HOSTILE_FACTS)


def exported(run, name, *options):
    knowitall("export", run, "--out", run.parent / name, *options)
    return run.parent / name


def test_csv(run):
    rows = {row["name"]: row for row in read_csv(exported(run, "facts.csv"))}
    assert len(rows) == 13
    assert rows["Paris | France"]["argument_2"] == "France"
    assert rows["São Paulo"]["sentence"].endswith("such as São Paulo.")
    assert "'" + FORMULA in rows


def test_a_formula_after_a_semicolon_stays_text(tmp_path):
    run = facts_run(tmp_path / "run", [fact("City", "Oak bench;=1+1;more", 0.5)])
    for text in exported(run, "a.csv").read_text(), knowitall("show", run, "--format", "csv").out:
        assert """,City,"Oak bench;'=1+1;more",""" in text and ";=" not in text


def sheets_of(path):
    tables = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}
    return {
        title: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]] for title, rows in tables.items()
    }


def test_facts_as_xlsx(run):
    path = exported(run, "facts.xlsx")
    rows = {row["name"]: row for row in sheets_of(path)["Facts"]}
    assert len(rows) == 13 and FORMULA in rows
    assert [rows["São Paulo"][name] for name in ("probability", "documents", "aliases")] == [0.95, 3, "Sampa"]
    assert {cell.data_type for row in openpyxl.load_workbook(path).active for cell in row} == {"s", "n"}


def test_records_as_xlsx_have_a_typed_sheet_for_each_class(tmp_path):
    sheets = sheets_of(exported(records_run(tmp_path / "run"), "a.xlsx"))
    assert [(row["price"], row["tag"], row["standalone"]) for row in sheets["Product"]] == [
        (1299.5, f"{FORMULA} | Sale", False),
        (80, None, False),
        (5, None, True),
    ]
    assert [(row["at"], row["on"]) for row in sheets["Talk"]] == [(time(15), datetime(2024, 5, 1))]


def test_json_lines_have_all_the_evidence(run):
    rows = list(map(json.loads, exported(run, "facts.jsonl").read_text().splitlines()))
    assert sorted((row["arguments"], len(row["evidence"])) for row in rows) == sorted(
        (list(own.arguments), own.documents) for own in FACTS + HOSTILE_FACTS
    )
    assert all(row["fact_id"] in one["url"] for row in rows for one in row["evidence"] if "//" in one["url"])


def test_rdf_asserts_only_trusted_facts_and_gives_provenance_for_all(run):
    knowitall("review", run, "--accept", "Oslo")
    turtle, triples = (
        rdflib.Graph().parse(exported(run, name, "--base", BASE)) for name in ("a.ttl", "a.nt")
    )
    assert set(turtle) == set(triples)
    cities = {str(turtle.value(city, RDFS.label)) for city in turtle.subjects(RDF.type, BASE["schema/City"])}
    assert cities == {"Paris", "São Paulo", "Washington, D.C.", "Oslo"}
    assert (BASE["thing/paris"], BASE["schema/capitalOf"], BASE["thing/france"]) in turtle
    assert len(set(turtle.subjects(RDF.type, RDF.Statement))) == 14
    assert (
        len(set(turtle.objects(BASE[f"fact/{FACTS[0].fact_id}"], PROV.wasDerivedFrom / PROV.wasQuotedFrom)))
        == 7
    )
    assert rdflib.Literal(SQL) in set(turtle.objects(None, RDFS.label))


def test_records_in_rdf(tmp_path):
    graph = rdflib.Graph().parse(exported(records_run(tmp_path / "run"), "a.nt", "--base", BASE))
    talk = graph.value(None, RDF.type, BASE["schema/Talk"])
    assert str(graph.value(talk, BASE["schema/who"])) == "Ada Lovelace"
    assert str(graph.value(talk, PROV.wasDerivedFrom)) == "file:///home/me/my%20pages/talk%201.html"


def test_a_typed_table_for_each_class(tmp_path):
    exported(records_run(tmp_path / "run"), "flat.parquet", "--whole")
    products = pq.read_table(
        tmp_path / "flat-Product.parquet", columns=["name", "price", "price_unit", "tag"]
    )
    assert [tuple(row.values()) for row in products.to_pylist()] == [
        ("Desk lamp", Decimal("1299.5"), "USD", [FORMULA, "Sale"]),
        ("Floor lamp", Decimal(80), "EUR", []),
    ]
    (talk,) = pq.read_table(tmp_path / "flat-Talk.parquet").to_pylist()
    assert (talk["at"], talk["on"]) == (time(15), date(2024, 5, 1))


def test_records_as_csv(tmp_path):
    rows = read_csv(exported(records_run(tmp_path / "run"), "lamps.csv", "--class", "Product"))
    assert [(row["price"], row["tag"], row["standalone"]) for row in rows] == [
        ("1299.5", f"'{FORMULA} | Sale", "false"),
        ("80", "", "false"),
        ("5", "", "true"),
    ]


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("facts.xls", [], "the name's ending gives the format"),
        ("run/facts.parquet", [], "one of the run's own tables"),
        ("run/run.json/facts.csv", [], "Name a file you can write to"),
        ("facts.ttl", ["--base", "not an iri"], "not an absolute IRI"),
        ("facts.csv", ["--schema", "s"], "are for databases"),
    ],
)
def test_wrong_targets(run, tmp_path, out, options, message):
    assert message in knowitall("export", run, "--out", tmp_path / out, *options, status=2).err
    assert not list(tmp_path.glob("*.*"))
