import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from transforms.learn.linear import fit_logistic


@given(st.integers(0, 10_000))
def test_on_hard_labels_it_agrees_with_scikit_learn(seed):
    draw = np.random.default_rng(seed)
    design = (draw.random((60, 6)) < 0.4).astype(np.float32)
    labels = np.r_[0, 1, draw.random(58) < 0.2 + 0.6 * design[2:, 0]].astype(np.float32)
    expected = LogisticRegression(C=2, fit_intercept=False, tol=1e-8).fit(design, labels).coef_[0]
    assert np.allclose(
        fit_logistic(sparse.csr_array(design), labels[:, None], 0.5)[:, 0], expected, atol=0.01
    )
