import numpy as np
import pytest

from transforms.learn.precedent import midpoint


@pytest.mark.parametrize("rate", [0.05, 0.3, 1.0])
@pytest.mark.parametrize("edge", [-1.0, 1.5])
def test_the_midpoint_is_where_members_end_however_few_of_them_rules_find(rate, edge):
    draw = np.random.default_rng(0)
    scores, documents = draw.normal(-2, 3, 40_000), draw.integers(1, 30, 40_000)
    is_member = draw.logistic(edge, 0.3, 40_000) < scores
    found = draw.poisson(rate * documents**0.6 * np.where(is_member, 1, 0.01))
    assert midpoint(scores, found, documents, np.ones(40_000)) == pytest.approx(edge, abs=0.3)
