import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.facts import Clue
from schemas.mentions import BY_READER, Mention
from transforms.assess.assessor import sigmoid
from transforms.assess.candidates import distinct_mentions
from transforms.evidence.combiner import chances_of, combine, log_odds_of
from transforms.evidence.gathering import Alias, Spellings, identities, independent
from transforms.evidence.sources import TERM_SOURCES, WORDS
from transforms.evidence.statements import telling
from transforms.evidence.verdicts import corrections
from transforms.evidence.weights import MATURITY, class_weights, load_weights

OF_TERMS = [name for source in TERM_SOURCES for name in source.WORDS]


def test_every_clue_has_a_weight_and_every_weight_a_clue():
    assert {name for weights in load_weights().values() for name in weights} == {*WORDS, "argument"}


@given(st.dictionaries(st.sampled_from(OF_TERMS), st.floats(-2, 2)), st.sampled_from([0, 0.3, 1]))
def test_one_fact_and_many_at_once_get_the_same_probability(values, maturity):
    values |= {"whole": 1}
    parts = combine([Clue("prior", 1), *map(Clue, values, values.values())], class_weights(maturity))
    values[MATURITY] = maturity
    many = chances_of({name: np.full((1, 1), value) for name, value in values.items()})
    assert sigmoid(log_odds_of(parts)) == pytest.approx(many.item(), abs=1e-9)


def test_verdicts_move_their_own_predicate_most_and_only_clear_ones_lower_it():
    shifts = corrections([("City", 0.0, True)] * 6, ["City", "River"])
    assert shifts["City"] > shifts["River"] > 0
    assert 0 < corrections([("City", math.log(3), n < 6) for n in range(8)], ["City"])["City"] < math.log(1.9)
    assert corrections([("City", 0.0, n < 2) for n in range(8)], ["City"])["City"] == 0
    assert corrections([("City", 1.0, False)] * 20, ["City"])["City"] < -1


def mention(sentence, document, site=""):
    start = sentence.index("Oslo")
    return Mention("id", "City", ("Oslo",), ("Oslo",), "rule", document, "", site, sentence, start, start + 4)


def test_a_sentence_that_hardly_states_a_relation_is_evidence_only_if_none_does_better():
    good, weak, weaker = (
        replace(mention("Oslo", "d"), rule=BY_READER, clues={"phrased": value}) for value in (5, -9, -12)
    )
    assert telling([weak, good, weaker]) == [good]
    assert telling([weaker, weak]) == [weak]


def test_of_two_mentions_at_one_place_the_stronger_is_kept_in_any_order():
    weak, strong = (replace(mention("Oslo", "d"), clues={"related": value}) for value in (0.5, 0.9))
    assert distinct_mentions([weak, strong]) == distinct_mentions([strong, weak]) == [strong]


def test_one_wording_one_document_and_one_site_are_one_witness():
    template = [
        mention(f"On {n} May, {name} saw Oslo.", str(n)) for n, name in enumerate(["Ann", "Bo", "Cy"])
    ]
    varied = ["We like Oslo.", "Ships reach Oslo.", "It snows in Oslo."]
    assert len(independent(template, 9)) == len(independent([mention(s, "1") for s in varied], 9)) == 1
    assert [len(independent([mention(s, s, "a.org") for s in varied], most)) for most in (2, 9)] == [2, 3]


def test_merges_form_no_chain():
    merges = [("City", Alias("NYC", "New York", 5)), ("City", Alias("New York", "Gotham", 2))]
    spellings = Spellings.of({"City": ["City"]}, merges)
    assert [spellings.names("City", [name]) for name in ("NYC", "New York")] == [("New York",)] * 2


def test_values_are_told_apart_by_sign_and_currency():
    values = [("5", None), ("-5", None), ("5", "USD"), ("5", "EUR")]
    assert len({identities(["x"], [value], [unit])[0].replace("-", "") for value, unit in values}) == 4
