import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit

from rarestack.encoding.rows import Rows
from rarestack.stacking.calibration import fit_calibrator
from rarestack.stacking.meta_features import meta_features
from rarestack.stacking.meta_learners import Weights

ALL_FEATURES = ["probability", "logit", "entropy", "mean", "range", "differences"]


def test_the_papers_meta_features():
    features = meta_features(logit(np.array([[0.5, 0.2, 0.9]])), ALL_FEATURES)[0]
    expected = [
        0.5,
        0.2,
        0.9,
        0,
        -1.3863,
        2.1972,
        0.6931,
        0.5004,
        0.3251,
        0.5333,
        0.7,
        0.3,
        0.4,
        0.7,
    ]
    assert_allclose(features, expected, atol=1e-4)
    extreme = meta_features(np.array([[-999.0, 999, 0, 1, 2]]), ALL_FEATURES)
    assert extreme.shape == (1, 27)
    assert np.isfinite(extreme).all()


def test_weights_are_never_negative():
    rng = np.random.default_rng(0)
    truth = rng.normal(-2, 1.5, 5000)
    event = (rng.random(5000) < expit(truth)).astype(int)
    rows = Rows.numeric(
        np.column_stack([2 * truth, -truth, rng.normal(size=5000)]), event, np.ones(5000)
    )
    weights = Weights(shrinkage=5).fit(rows, 0, None).scorer
    assert_allclose(weights.coefficients, [0.5, 0, 0], atol=0.05)
    assert (weights.coefficients >= 0).all()


@pytest.mark.parametrize("method", ["platt", "isotonic"])
def test_calibration_recovers_the_true_risk(method):
    rng = np.random.default_rng(0)
    truth = rng.normal(-2, 1, 20_000)
    event, score = (rng.random(20_000) < expit(truth)).astype(int), 3 * truth + 4
    calibrated = fit_calibrator(method, score, event, np.ones(20_000)).apply(score)
    assert np.abs(expit(calibrated) - expit(truth)).mean() < 0.012
