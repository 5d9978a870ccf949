import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit

from rarestack.encoding.rows import Rows
from rarestack.settings.sections import Calibration
from rarestack.stacking.calibration import fit_calibrator
from rarestack.stacking.fitting import fit_blender
from rarestack.stacking.meta_features import meta_features
from rarestack.stacking.meta_learners import Weights, meta_learner_named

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


@pytest.mark.parametrize(("rows", "least", "most"), [(300, 0.9, 1), (300_000, 0.48, 0.54)])
def test_a_trusted_slope_moves_only_as_far_as_the_evidence_asks(rows, least, most):
    rng = np.random.default_rng(0)
    score = rng.normal(-3, 1, rows)
    event = (0.5 * score + rng.logistic(size=rows) > 0) * 1
    platt = fit_calibrator("platt", score, event, np.ones(rows), is_trusted=True)
    assert least < platt.slope < most
    assert expit(platt.apply(score)).mean() == pytest.approx(event.mean(), rel=0.08)


def test_between_learners_that_do_alike_the_weights_lean_to_the_additive_one():
    rng = np.random.default_rng(0)
    truth = rng.normal(-2, 1, 500)
    event = (truth + rng.logistic(size=500) > 0) * 1
    scores = pd.DataFrame({"lightgbm": truth, "additive": truth})
    layout = pd.DataFrame({"event": event, "weight": 1.0, "fold": np.arange(500) % 5})
    meta_learner = meta_learner_named("weights", {"shrinkage": 15, "lean": 3})
    blender, _ = fit_blender(scores, layout, ["logit"], meta_learner, Calibration(method="none"), 0)
    other, additive = blender.meta_learner.scorer.coefficients
    assert additive == pytest.approx(3 * other, rel=0.02)
