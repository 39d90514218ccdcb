from datetime import date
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


MINUTES = "quantity, unit: minute"


@pytest.mark.parametrize(
    ("kind", "printed", "value"),
    [
        ("price", "$1.65 billion", "1650000000"),
        ("price", "18€ 49", "18.49"),
        ("price", "$64. 50", "64.5"),
        ("price", "$2,345.678", "2345.678"),
        ("price", ",75 €", "0.75"),
        ("price", "$.75", "0.75"),
        ("price", "-$42.10", "-42.1"),
        ("price", "R$ -7,50", "-7.5"),
        ("price", "−1.200,00 €", "-1200"),
        ("price", "- $20", "20"),
        ("price", "۱۲۵٬۰۰۰ تومان", "125000"),
        ("price", "20% off", None),
        ("number", "٣٫٥", "3.5"),
        ("number", "2 ½", "2.5"),
        ("number", "3/4", "0.75"),
        (MINUTES, "1 hr 15 min", "75"),
        (MINUTES, "1 hour and 20 mins", "80"),
        (MINUTES, "1h30", "90"),
        (MINUTES, "1h 5m", "65"),
        (MINUTES, "2 1/2 hours", "150"),
        (MINUTES, "P1DT1H15M", "1515"),
        (MINUTES, "PT0S", "0"),
        (MINUTES, "1:02:30", "62.5"),
        (MINUTES, "10-15 minutes", None),
        (MINUTES, "3 kg", None),
        ("quantity, unit: inch", "5'11\"", "71"),
        ("quantity, unit: inch", "15 mins", None),
        ("quantity, unit: m", "5 pm", None),
        ("quantity, unit: km", "1,234,567 km", "1234567"),
        ("quantity, unit: m**2", "1,000 sq ft", "92.90304"),
        ("quantity, unit: degC", "-4 °F", "-20"),
        ("date", "the twenty-first of June 2021", "2021-06-21"),
        ("date", "this 12th day of August, 2022", "2022-08-12"),
        ("date", "Friday, 7 March 2025, 8 pm", "2025-03-07"),
        ("date", "March 3-5, 2024", "2024-03-03"),
        ("date", "3. März 2024", "2024-03-03"),
        ("date", "5 de mayo de 2020", "2020-05-05"),
        ("date", "2024年3月5日", "2024-03-05"),
        ("date", "October 2009", "2009-10"),
        ("date", "1996", "1996"),
        ("date", "11-23-2010", "2010-11-23"),
        ("date", "01.02.2024", "2024-02-01"),
        ("date", "June 31, 2021", None),
        ("date", "May 45", None),
        ("date", "3 days ago", None),
        ("date", "8, 2019", None),
        ("date", "۱۴۰۲/۰۵/۱۲", None),
        ("price", "EUR 2,5 Mio.", "2500000"),
        ("price", "3 млн ₽", "3000000"),
        ("price", "¥1,200万", "12000000"),
        ("price", "$1.2 MM", "1200000"),
        ("price", "R$ 5 mil", None),
        ("price", "$20 bill", "20"),
        ("number", "1,5 miljoen", "1500000"),
        ("number", "1.5k", None),
        ("number", "1e6", None),
        ("quantity, unit: kg", "12 st 4 lb", "78.01788764"),
        ("quantity, unit: m2", "1,200 sqft", "111.483648"),
        ("quantity, unit: minute", "an hour and 10 minutes", None),
    ],
)
def test_a_labelled_value_is_right_or_left_out(kind, printed, value, caplog):
    assert values(one_attribute(f"{{type: {kind}}}"), f"<p>X: {printed}") == [value] * bool(value)
    assert not caplog.records


@pytest.mark.parametrize(
    ("kind", "html", "expected"),
    [
        ("price", "$10-$20, or 5 € -7 €", ["10", "20", "5", "7"]),
        ("quantity, unit: kg", "1 kg 2.2 lb", ["1", "0.997903214"]),
        ("date", "5 may be enough, if we march first", []),
        ("phone", "04/2014 – 08/2017, 04.07.-09.08.2021, <b>Tel</b>(202) 555-0141", ["+12025550141"]),
    ],
)
def test_what_only_looks_like_a_value_is_none(kind, html, expected):
    assert values(one_attribute(f"{{type: {kind}}}"), html) == expected


DATE = one_attribute("{type: date}")


@given(
    st.dates(date(1900, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%B %d, %Y", "%d %b %Y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%Y"]),
)
def test_any_date_survives_any_spelling(day, form):
    assert values(DATE, f"On {day.strftime(form)}.") == [day.isoformat()]
