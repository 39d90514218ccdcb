from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.corpus import Page
from tests.ontologies import one_attribute, read
from transforms.records.alignment import Labels, align
from transforms.records.estimation import Observation, estimate
from transforms.records.probability import sigmoid, weigh
from transforms.records.scoring import Scorer, trained_scorer
from transforms.records.training import assign_folds, calibrate

WRITTEN = Scorer(0.1, (weigh("a", 0.1, 0.8, None), weigh("b", 0.1, 0.8, None)))


def observed(*groups):
    return Counter(Observation(right, outcomes) for count, right, outcomes in groups for _ in range(count))


def test_figures_are_smoothed_counts_and_copied_evidence_counts_once():
    counts = observed((600, True, (1, 1)), (200, False, (1, 1)), (400, True, (0, 0)), (8_800, False, (0, 0)))
    estimates = estimate(WRITTEN, counts)
    assert estimates.prior == pytest.approx(0.1, abs=0.001)
    assert (estimates.evidence[0].precision, estimates.evidence[0].recall) == pytest.approx(
        (0.75, 0.6), abs=0.002
    )
    assert sigmoid(trained_scorer(estimates).log_odds((1, 1))) == pytest.approx(0.75, abs=0.01)


def test_evidence_that_never_matched_keeps_a_part_of_its_written_weight():
    estimates = estimate(WRITTEN, observed((20, True, (1, 0)), (80, False, (0, 0))))
    assert 0 < trained_scorer(estimates).weights[1].match < WRITTEN.weights[1].match


def test_too_few_examples_teach_nothing():
    assert estimate(WRITTEN, observed((2, True, (1, 0)), (80, False, (0, 0)))) is None


@given(st.dictionaries(st.text(max_size=3), st.sampled_from("abcdef"), min_size=1))
def test_a_site_is_never_split_between_folds_when_there_are_enough(sites):
    folds = assign_folds(sites)
    assert folds.keys() == sites.keys()
    if len(set(sites.values())) >= 3:
        assert len({(site, folds[url]) for url, site in sites.items()}) == len(set(sites.values()))


@pytest.mark.parametrize(
    ("spec", "label", "html", "expected"),
    [
        ("{}", "(202) 555 0141", "call (202) 555-0141.", ["(202) 555-0141"]),
        ("{}", "OR", "here or in Salem, OR", ["OR"]),
        ("{}", "Kurt Godel", "KURT GÖDEL and Kurt<br>Gödel", ["KURT GÖDEL", "Kurt\nGödel"]),
        ("{type: price}", "9.9", "was €19.90, now 9,90 €", ["9,90 €"]),
        ("{type: email}", "ada@example.org", "ada [at] example.org", ["ada [at] example.org"]),
        ("{}", "Leeds", "York", []),
    ],
)
def test_labels_are_found_however_they_are_printed(spec, label, html, expected):
    reading = read(one_attribute(spec), html)
    alignment = align(reading, Labels("u", [{"x": (label,)}]))
    assert [reading.view.page.printed(*span) for span in sorted(alignment.spans)] == expected
    assert alignment.missing == (not expected)


def test_evidence_may_lose_its_weight_but_never_changes_sides():
    counts = observed((5, True, (1, 0)), (95, False, (1, 0)), (50, True, (0, 0)), (50, False, (0, 0)))
    scorer = trained_scorer(estimate(WRITTEN, counts))
    assert scorer.log_odds((1, 0)) == pytest.approx(scorer.log_odds((0, 0)))


def test_an_attribute_that_does_not_learn_keeps_its_written_figures():
    pages = [Page(f"https://{n}.example/", site=f"{n}.example", text=f"{n}@example.org") for n in "abcd"]
    labels = {page.url: Labels(page.url, [{"x": (page.text,)}]) for page in pages}

    def trained(learn):
        extractor = one_attribute(f"{{type: email, learn: {learn}, evidence: [typed: true]}}")
        return list(calibrate(extractor, [pages], labels, {}).second)

    assert (trained("true"), trained("false")) == (["Thing.x"], [])
