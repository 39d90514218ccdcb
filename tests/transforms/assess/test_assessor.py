import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.discover import FEATURES
from schemas.mentions import Candidate, Mention
from transforms.assess.assessor import Assessor, logit, sigmoid
from transforms.assess.bootstrap import Examples, affordable
from transforms.assess.candidates import distinct_mentions, to_candidate
from transforms.assess.discriminators import Counts, fill, merge_counts
from transforms.assess.features import Feature, information_gain, train_feature
from transforms.evidence.beam import clues_for
from transforms.evidence.combiner import score, with_argument

OSLO = Candidate("id", "City", ("Oslo",), {"rule": 1}, 1, 1)
TRUE = [(n, 100 + n) for n in (8, 12, 20, 9, 15, 30, 11, 7)]
FALSE = [(n % 2, 300) for n in range(8)]


def scored(features, hits, together):
    counted = OSLO, Counts("id", "oslo", hits, together)
    return score(*clues_for(counted, {"City": Assessor({"rule": 0.6}, features)}, "paper"))


def test_the_probability_is_equation_1():
    features = (
        Feature("a", "pmi-threshold", 1, 0.01, 0.8, 0.1, 0),
        Feature("b", "pmi-threshold", 1, 0.01, 0.7, 0.2, 0),
    )
    true, false = 0.6 * 0.8 * 0.3, 0.4 * 0.1 * 0.8
    fact = scored(features, 10**9, {"a": 10**8, "b": 5})
    assert fact.probability == pytest.approx(true / (true + false))


@pytest.mark.parametrize("variant", FEATURES)
def test_each_variant_separates_and_a_failed_count_is_no_zero(variant):
    features = (train_feature("d", variant, TRUE, FALSE),)
    assert scored(features, 120, {"d": 14}).probability > 0.8
    assert scored(features, 300, {"d": 0}).probability < 0.4
    assert scored(features, 300, {"d": None}).probability == pytest.approx(0.6)
    assert scored(features, None, {"d": 0}).probability == pytest.approx(0.6)


def test_the_one_hit_where_a_name_was_found_does_not_confirm_it():
    features = (train_feature("d", "pmi-threshold", TRUE, FALSE),)
    assert scored(features, 1, {"d": 1}).probability == pytest.approx(0.6)


def test_information_gain_is_in_bits():
    assert information_gain(8, 8, 0, 8) == pytest.approx(1)
    assert information_gain(4, 8, 4, 8) == information_gain(0, 8, 8, 8) == 0


@given(st.floats(-700, 700))
def test_log_odds_survive_extremes(odds):
    assert sigmoid(odds) + sigmoid(-odds) == pytest.approx(1)
    if abs(odds) < 15:
        assert logit(sigmoid(odds)) == pytest.approx(odds, abs=1e-6)


@given(st.floats(0, 1))
def test_an_argument_multiplies_the_probability(probability):
    fact = with_argument(scored((), None, {}), "City", probability)
    assert fact.probability == pytest.approx(0.6 * probability)
    assert all(math.isfinite(part.log_odds) for part in fact.contributions)


@given(st.integers(0, 3_000))
def test_training_keeps_within_its_budget(budget):
    examples = Examples((("a",),) * 7, (OSLO,) * 200, (("b",),) * 60)
    cut, discriminators = affordable(examples, list("abcdefghijklmnopqrstuvwxyz"), budget)
    assert (len(cut.given) + len(cut.proposed) + len(cut.negatives)) * (1 + len(discriminators)) <= budget


def test_a_name_that_looks_like_a_placeholder_is_not_filled_again():
    assert fill("X acquired Y", ("Y Combinator", "X")) == "Y Combinator acquired X"


def mention(document, sentence, site="a.org"):
    return Mention("id", "City", ("Oslo",), ("Oslo",), "rule", document, document, site, sentence, 0, 4)


def test_a_repeated_sentence_counts_once_and_a_site_up_to_its_cap():
    mentions = [
        mention("1", "Same."),
        mention("2", "Same."),
        mention("3", "Other."),
        mention("4", "Third.", "b.org"),
    ]
    group = distinct_mentions(reversed(mentions))
    assert [m.document for m in group] == ["1", "3", "4"]
    candidate = to_candidate(group, max_per_site=1)
    assert (candidate.documents, candidate.support) == (3, 2)


def test_a_placeholder_beside_a_hyphen_is_filled():
    assert fill("X-induced Y", ("aspirin", "asthma")) == "aspirin-induced asthma"


def test_a_count_that_succeeded_outranks_one_that_failed_in_any_order():
    one, other = Counts("id", "Oslo", 9, {"a": None, "b": 0}), Counts("id", "Oslo", None, {"a": 2})
    assert (
        merge_counts([one, other]) == merge_counts([other, one]) == Counts("id", "Oslo", 9, {"a": 2, "b": 0})
    )


def test_braces_and_placeholders_in_a_name_stay_text():
    assert fill("{X} of Y, not Z", ("{0} Y", "}")) == "{{0} Y} of }, not Z"
