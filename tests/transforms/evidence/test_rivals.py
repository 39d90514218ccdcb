import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.facts import Contribution, Fact
from schemas.focus import Focus
from transforms.assess.assessor import sigmoid
from transforms.evidence.rivals import against_rivals, is_exclusive, rivalry_key


def capital(city, log_odds, country="Norway"):
    return Fact(
        city,
        "capitalOf",
        (city, country),
        sigmoid(log_odds),
        contributions=(Contribution("prior", "", log_odds),),
    )


@pytest.mark.parametrize(
    ("relation", "wanted"),
    [
        ({"names": "capital"}, True),
        ({"names": "mayor"}, True),
        ({"names": "founder"}, False),
        ({"names": "member"}, False),
        ({"phrases": "acquired"}, False),
        ({"names": "population", "arguments": "Thing,Count"}, False),
        ({"names": "president", "exclusive": False}, False),
        ({"phrases": "acquired", "exclusive": True}, True),
    ],
)
def test_a_relation_is_exclusive_if_its_noun_is_seldom_plural_or_the_focus_says_so(relation, wanted):
    classes = {"Thing": None, "Count": {"type": "number"}}
    assert (
        is_exclusive(Focus(classes=classes, relations={"r": {"arguments": "Thing,Thing"} | relation}), "r")
        == wanted
    )


def test_rivals_share_all_but_their_first_argument():
    keys = [rivalry_key(capital(city, 0, country)) for city, country in ("AX", "BX", "AY")]
    assert keys[0] == keys[1] != keys[2]


def test_a_lone_fact_loses_nothing_and_the_weaker_rival_most():
    oslo, bergen = capital("Oslo", 4), capital("Bergen", 2)
    assert list(against_rivals([bergen])) == [bergen]
    first, second = against_rivals([oslo, bergen])
    assert first.probability > 0.97 and second.probability < 0.5


@given(st.lists(st.floats(-12, 12), min_size=1, max_size=8))
def test_rivals_keep_their_order_and_lose_a_bounded_amount(log_odds):
    log_odds.sort()
    facts = against_rivals(capital(str(number), each) for number, each in enumerate(log_odds))
    after = [math.fsum(part.log_odds for part in fact.contributions) for fact in facts]
    assert after == pytest.approx(sorted(after), abs=1e-3)
    assert all(0 <= old - new <= 3 + 1e-9 for old, new in zip(log_odds, after, strict=True))
