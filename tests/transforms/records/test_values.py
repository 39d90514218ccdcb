from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ontologies import one_attribute, read, values
from transforms.records.rows import page_records


@pytest.mark.parametrize(
    ("spec", "printed", "value", "unit"),
    [
        ("type: price", "$1,299.50", "1299.5", "$"),
        ("type: price", "1.299,50 €", "1299.5", "EUR"),
        ("type: price", "4 490 Kč", "4490", "CZK"),
        ("type: price", "CHF 1'250.00", "1250", "CHF"),
        ("type: price", "₹1,29,999", "129999", "INR"),
        ("type: price", "£12<sup>99</sup>", "12.99", "GBP"),
        ("type: price", "1.299<sup>99</sup> Lei", "1299.99", "RON"),
        ("type: price", "24 ,99 zł", "24.99", "PLN"),
        ("type: price", "KWD 12.500", "12.5", "KWD"),
        ("type: price", "$2.1 billion", "2100000000", "$"),
        ("type: price", "$1.234 Billion", "1234000000", "$"),
        ("type: price", "US$450m", "450000000", "USD"),
        ("type: price", "1,5 million euros", "1500000", "EUR"),
        ("type: quantity, unit: km", "2 million km", "2000000", "km"),
        ("type: quantity, unit: cm", "5m", "500", "cm"),
        ("type: phone", "(202) 555-0141", "+12025550141", None),
        ("type: phone", "+44 (0)20 7946 0958", "+442079460958", None),
        ("type: email", "Ada [at] example [dot] org", "ada@example.org", None),
        ("type: time", "3:30 p.m", "15:30", None),
        ("type: time", "noon", "12:00", None),
        ("type: time, afternoon_until: 8", "4:15", "16:15", None),
        ("type: date", "March 3rd, 2024", "2024-03-03", None),
        ("type: quantity, unit: inch", "50.8 cm", "20", "inch"),
        ("type: url", "www.example.org/a", "http://www.example.org/a", None),
        ("type: price, transform: value * 2", "€1.50", "3", "EUR"),
    ],
)
def test_a_value_is_normalised_and_keeps_its_printed_text(spec, printed, value, unit):
    reading = read(one_attribute(f"{{{spec}}}"), f"<p>😀 It is {printed} now")
    ((found,),) = (record.attributes for record in page_records(reading))
    assert (found.value, found.unit) == (value, unit)
    assert reading.view.page.text[found.start : found.end] == found.text
    assert found.text == printed.replace("<sup>", " ").replace("</sup>", "")


def test_the_ontology_settles_what_is_ambiguous():
    assert values(one_attribute("{type: price}"), "1.234 €") == ["1234"]
    assert values(one_attribute("{type: price}", "decimal_separator: '.'"), "1.234 €") == ["1.234"]
    assert values(one_attribute("{type: date}", "day_first: true"), "01/02/2024") == ["2024-02-01"]


PRICE = one_attribute("{type: price}")


@pytest.mark.parametrize(
    "html",
    [
        "<div>$</div><div>24</div><div>99</div>",
        "<div>24</div><div>99</div><div>€</div>",
        '<span itemprop="x">24<sup>99</sup></span>',
        '<script type="application/ld+json">{"@type": "Offer", "X": 24.9900001,}</script>',
    ],
)
def test_prices_as_shops_set_them(html):
    assert values(one_attribute("{type: price, max_lines: 3}"), html) == ["24.99"]


@pytest.mark.parametrize(
    ("kind", "html", "value"),
    [
        ("price", "<b>$2.1</b> billion", "2100000000"),
        ("price", "X: $2.1 billion", "2100000000"),
        ("price", "<b>$20</b> <a>Million Dollar Baby</a>", "20"),
        ("price", "$20 M", "20"),
        ("number", "X: 1.2 million", "1200000"),
        ("number", "X: 5m", "5"),
    ],
)
def test_a_scale_is_part_of_an_amount(kind, html, value):
    assert values(one_attribute(f"{{type: {kind}}}"), html) == [value]


@given(st.integers(1, 10**10), st.sampled_from([(",", "."), (".", ","), (" ", ","), ("", "."), ("'", ".")]))
def test_any_amount_survives_any_local_spelling(cents, marks):
    amount = Decimal(cents).scaleb(-2)
    printed = f"{amount:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
    assert list(map(Decimal, values(PRICE, f"{printed} €"))) == [amount]
