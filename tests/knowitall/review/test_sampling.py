import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowitall.review.sampling import draw_strata, estimate_precision, in_turn, sample_name, wilson
from schemas.verdicts import verdict_key


def test_wilson_matches_the_textbook_for_a_large_population():
    assert wilson(0.8, 10, 10**9) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert wilson(0.8, 10, 10) == (0.8, 0.8)


@given(st.lists(st.floats(0, 1), max_size=40), st.integers(1, 50), st.sampled_from([0, 0.3, 0.9, 1]))
def test_strata_cover_the_facts_above_the_floor_once(probabilities, size, floor):
    strata = draw_strata("City", [((f"n{at}",), p) for at, p in enumerate(probabilities)], size, floor, 1)
    population = sum(p >= floor for p in probabilities)
    assert sum(stratum.population for stratum in strata) == population
    assert len({name for stratum in strata for name in stratum.drawn}) == min(size, population)


def test_intervals_cover_the_true_precision():
    chance, covered, trials = random.Random(1), 0, 0
    for trial in range(120):
        facts = [((f"t{trial} n{at}",), chance.betavariate(0.5, 0.8)) for at in range(400)]
        right = {verdict_key("City", name): chance.random() < p for name, p in facts}
        for e in estimate_precision(draw_strata("City", facts, 60, 0.0, 1), right):
            above = [right[verdict_key("City", name)] for name, p in facts if p >= e.threshold]
            covered += e.low <= sum(above) / len(above) <= e.high
            trials += 1
    assert 0.92 <= covered / trials < 1


def test_the_first_drawn_in_turn_are_the_smaller_sample():
    facts = [((f"n{at}",), (at / 60) ** 2) for at in range(60)]
    whole = draw_strata("City", facts, 60, 0.0, 1)
    for size in range(1, 60):
        smaller = draw_strata("City", facts, size, 0.0, 1)
        assert in_turn(smaller) == in_turn(whole)[:size] and sample_name(smaller) == sample_name(whole)


def test_a_sample_after_rescoring_does_not_favour_the_facts_that_were_accepted():
    facts = {(f"n{at}",): at / 2000 for at in range(2000)}
    accepted = set(in_turn(draw_strata("City", list(facts.items()), 50, 0.0, 1)))
    top = draw_strata("City", list((facts | dict.fromkeys(accepted, 1.0)).items()), 100, 0.0, 2)[0]
    # They are a fifth of the band.
    assert len(accepted.intersection(top.drawn)) < len(top.drawn) / 2
