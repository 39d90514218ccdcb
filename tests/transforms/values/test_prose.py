import subprocess
import sys
from datetime import date
from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transforms.values.prose import KINDS, FoundValue, find_values, read_value


def found(text, kind):
    return [text[value.start : value.end] for value in find_values(text, kind)]


@pytest.mark.parametrize(
    ("printed", "kind", "normal", "unit"),
    [
        ("$2.1 billion", "price", "2100000000", "USD"),
        ("$2.1\nbillion", "price", "2100000000", "USD"),
        ("$2.1\xa0Billion", "price", "2100000000", "USD"),
        ("$1.234 billion", "price", "1234000000", "USD"),
        ("US$450m", "price", "450000000", "USD"),
        ("US $450 million", "price", "450000000", "USD"),
        ("USD 450m", "price", "450000000", "USD"),
        ("€1.2bn", "price", "1200000000", "EUR"),
        ("£3 million", "price", "3000000", "GBP"),
        ("500 million euros", "price", "500000000", "EUR"),
        ("500m euros", "price", "500000000", "EUR"),
        ("2.1 billion dollars", "price", "2100000000", "USD"),
        ("2 billion U.S. dollars", "price", "2000000000", "USD"),
        ("$5 million Canadian dollars", "price", "5000000", "CAD"),
        ("$5 million AUD", "price", "5000000", "AUD"),
        ("HK$12.50", "price", "12.5", "HKD"),
        ("40 Swiss francs", "price", "40", "CHF"),
        ("40 francs", "price", "40", "francs"),
        ("¥300", "price", "300", "¥"),
        ("Rs. 5 crore", "price", "50000000", "Rs"),
        ("₹1,29,999", "price", "129999", "INR"),
        ("3 trillion won", "price", "3000000000000", "KRW"),
        ("20 €", "price", "20", "EUR"),
        ("$2000", "price", "2000", "USD"),
        ("-$5", "price", "-5", "USD"),
        ("$.75", "price", "0.75", "USD"),
        ("715,522", "number", "715522", None),
        ("1.2 million", "number", "1200000", None),
        ("2 hundred thousand", "number", "200000", None),
        ("1,998", "number", "1998", None),
        ("−3.50", "number", "-3.5", None),
        (".5", "number", "0.5", None),
        ("18 March 1548", "date", "1548-03-18", None),
        ("June 17, 1929", "date", "1929-06-17", None),
        ("Sept. 4, 2019", "date", "2019-09-04", None),
        ("4 Sept. 2019", "date", "2019-09-04", None),
        ("4th of July, 1776", "date", "1776-07-04", None),
        ("4-Sep-2019", "date", "2019-09-04", None),
        ("25 December 800", "date", "0800-12-25", None),
        ("March 2015", "date", "2015-03", None),
        ("March of 2015", "date", "2015-03", None),
        ("2015-03", "date", "2015-03", None),
        ("February 29", "date", "--02-29", None),
        ("1998", "date", "1998", None),
        ("AD 79", "date", "0079", None),
        ("2024-01-02", "date", "2024-01-02", None),
        ("25/12/2024", "date", "2024-12-25", None),
        ("12/25/2024", "date", "2024-12-25", None),
    ],
)
def test_a_value_is_found_whole_and_as_one_kind(printed, kind, normal, unit):
    assert read_value(f" {printed}\n", kind) == FoundValue(1, 1 + len(printed), normal, unit)
    for ending in (".", ", they said.", " at most", ")"):
        text = f"😀 It was {printed}{ending}"
        expected = [FoundValue(9, 9 + len(printed), normal, unit)]
        assert {it: find_values(text, it) for it in KINDS} == {it: [] for it in KINDS} | {kind: expected}


@pytest.mark.parametrize(
    ("text", "dates", "prices", "numbers"),
    [
        ("(May 19, 1767 – January 5, 1816)", ["May 19, 1767", "January 5, 1816"], [], []),
        ("(19 May 1767–5 January 1816)", ["19 May 1767", "5 January 1816"], [], []),
        ("(May 19, 1767-January 5, 1816)", ["May 19, 1767", "January 5, 1816"], [], []),
        ("(1731–1803) and (1731-1803)", ["1731", "1803", "1731", "1803"], [], []),
        ("in 1731–35, 2001-02 and 1998/99", ["1731", "2001", "1998"], [], []),
        ("on 18–20 March 1548", ["20 March 1548"], [], []),
        ("Altavo raised $2.1 billion in 2019.", ["2019"], ["$2.1 billion"], []),
        ("In 2019 $5 was enough", ["2019"], ["$5"], []),
        ("$5 million in 2010 dollars", ["2010"], ["$5 million"], []),
        ("a $2.1-billion deal", [], ["$2.1-billion"], []),
        ("1500 people walked 1200 km", [], [], ["1500", "1200"]),
        ("1500–2000 people", [], [], ["1500", "2000"]),
        ("a population of 1998.", [], [], ["1998"]),
        ("In 1998 people left after the 1997 elections", ["1998", "1997"], [], []),
        ("On 5 May 1500 men left", ["5 May"], [], ["1500"]),
        ("It ended in March. 2015 was calm", ["2015"], [], []),
        ("by mid-1998", ["1998"], [], []),
        ("On Monday 5 may be enough", [], [], ["5"]),
        ("They march 20 miles", [], [], ["20"]),
        ("at 2024-01-02T10:30:00Z", ["2024-01-02"], [], []),
        ("from $500 to $2 million", [], ["$500", "$2 million"], []),
        ("from $2 to $3 billion", [], ["$3 billion"], []),
        ("between 2 and 3 million", [], [], ["3 million"]),
        ("a $5 T-shirt and a $5m-a-year job", [], ["$5", "$5m"], []),
        ("Zentrix (founded 1998) employs 2000", ["1998"], [], ["2000"]),
        ("10–15 euros", [], ["15 euros"], []),
        ("the TOP 10 use PHP 5", [], [], ["10", "5"]),
        ("it weighs 500 pounds, or 45% more", [], [], ["500", "45"]),
    ],
)
def test_the_words_around_digits_say_what_they_are(text, dates, prices, numbers):
    assert [found(text, kind) for kind in KINDS] == [dates, prices, numbers]


@pytest.mark.parametrize(
    "text",
    [
        *("01/02/2024", "1/2/24", "February 30, 2020", "2024-13-45", "the 1990s", "Monday", "it may be"),
        *("1500 BC", "1500–1200 BC", "15 March 44 BC", "around 1500", "Flight 1549", "the 3rd"),
        *("$2–3 billion", "Z$5", "€1.234,56", "$5xyz", "5m", "1,23", "715 522", "2 1/2", "2½", "1.5e10"),
        *("A380", "COVID-19", "1.2.3", "3:30", "555-0141", "978-3-16-148410-0", "007", "9" * 5000, ""),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_value_or_could_be_two_is_left_out(text):
    assert [found(text, kind) for kind in KINDS] == [[], [], []]


def test_a_whole_text_is_one_value_of_the_kind_asked_for():
    assert read_value("1998", "number").normal == "1998"
    assert read_value("1,998", "date") is None
    assert read_value("$5", "number") is None
    assert read_value("$5 or $6", "price") is None
    assert read_value("in 1998", "date") is None
    with pytest.raises(ValueError, match="'year' is none of"):
        find_values("", "year")


@given(st.dates(date(1000, 1, 1), date(2100, 12, 31)))
def test_all_spellings_of_a_day_have_one_normal_form(day):
    for printed in (f"{day.day} {day:%B %Y}", f"{day:%B} {day.day}, {day.year}", f"{day:%d %b %Y}", str(day)):
        assert [it.normal for it in find_values(f"Born ({printed}) here", "date")] == [str(day)]


@given(st.integers(1, 10**6), st.sampled_from([("million", "m", 6), ("billion", "bn", 9)]))
def test_all_spellings_of_a_price_have_one_normal_form(thousandths, scale):
    (word, letters, power), amount = scale, Decimal(thousandths).scaleb(-3)
    whole = int(amount.scaleb(power))
    for printed in (
        f"${amount} {word}",
        f"US${amount}{letters}",
        f"{amount:,} {word} dollars",
        f"${whole:,}",
    ):
        assert read_value(printed, "price") == FoundValue(0, len(printed), str(whole), "USD")


PIECES = [
    *("1", "05", "18", "476", "1500", "1998", "2.1", "1,000", "٣", "²", "$", "€", "US", "USD", "euros", "m"),
    *("million", "May", "may", "Sept.", "ſep", "of", "in", "to", "AD", "BC", "th", "people", *"   \n.,-–/("),
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["", " "]))
def test_values_never_overlap_and_each_reads_the_same_alone(pieces, gap):
    text, spans = gap.join(pieces), []
    for kind in KINDS:
        values = find_values(text, kind)
        assert values == sorted(values, key=lambda value: value.start)
        for value in values:
            alone = read_value(text[value.start : value.end], kind)
            assert alone and (alone.normal, alone.unit) == (value.normal, value.unit)
            spans.append((value.start, value.end))
    assert all(one[1] <= other[0] for one, other in pairwise(sorted(spans)))


def test_importing_it_loads_nothing_heavy():
    code = "import sys, transforms.values.prose; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"apache_beam", "babel", "dateutil", "price_parser"} & set(loaded.split())
