"""The example ontologies keep a record whole, and make none of what is no record."""

from functools import cache

import pytest

from knowitall.jobs.ontology_files import load_ontology
from tests.ontologies import EXAMPLES, compiled, site_records
from transforms.language.model import find_model


@cache
def example(name):
    extractor = load_ontology(EXAMPLES / "ontologies" / f"{name}.yaml").extractor
    extractor.spacy_model = find_model()
    return extractor


def sample(name):
    return (EXAMPLES / "pages" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "parts",
    [
        ("12 Alder Road,", "Salem,", "OR", "97301"),
        ("88-C North Paseo Grande", "Mesa,", "AZ", "85201"),
        ("900 S. US-281, Ste. 4", "Austin,", "TX", "78701"),
        ("Unit 2050, Box 4190<br>", "FPO,", "AP", "96278"),
    ],
)
def test_an_address_on_one_line_is_one_record(parts):
    expected = (part.removesuffix("<br>").rstrip(",") for part in parts)
    assert site_records(example("contacts"), f"<p>{' '.join(parts)}") == [
        [dict(zip(("street", "city", "state", "zipcode"), expected, strict=True))]
    ]


def test_each_row_of_a_staff_table_is_one_record():
    (found,) = site_records(example("contacts"), sample("staff.html"))
    assert [(row["per"].split()[-1], row["tel"][-1]) for row in found] == [
        *zip(("Lovelace", "Turing", "Hopper", "Noether", "Tomonaga"), "12345", strict=True)
    ]


def test_rows_of_sure_values_do_not_merge():
    spec = "{cardinality: 0..2, engagement: 0.5, type: %s, evidence: [{typed: true, precision: 0.999}]}"
    extractor = compiled(
        f"classes: {{A: {{attributes: {{email: {spec % 'email'}, tel: {spec % 'phone'}}}}}}}"
    )
    html = "".join(f"<p>a{n}@b.org (202) 555-014{n}" for n in range(4))
    assert site_records(extractor, html) == [
        [{"email": f"a{n}@b.org", "tel": f"+1202555014{n}"} for n in range(4)]
    ]


@pytest.mark.parametrize(
    "html", [sample("shop.html"), "<title>Contact us</title><h1>Contact us</h1><p>Write."]
)
def test_a_page_that_sells_no_one_thing_has_no_product(html):
    assert site_records(example("product"), html) == [[]]


def test_a_heading_that_every_page_has_is_no_product():
    pages = [
        f"<h1>Contact us</h1><h2>{n} bench</h2><title>{n} bench</title><p class=price>$9"
        for n in ("Oak", "Ash", "Elm")
    ]
    assert [found[0]["name"] for found in site_records(example("product"), *pages)] == [
        "Oak bench",
        "Ash bench",
        "Elm bench",
    ]
