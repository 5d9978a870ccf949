import numpy as np
from scipy.special import expit

from rarestack.core.logistic import fit_logistic
from rarestack.encoding.rows import Rows
from rarestack.learners.additive import MOST_INPUTS, Additive


def rows_with(slopes, count):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(count, len(slopes))).astype("float32")
    return Rows.numeric(X, (rng.random(count) < expit(X @ slopes - 2)) * 1, np.ones(count))


def test_one_strong_term_among_many_idle_ones_is_found_better_than_by_any_ridge():
    slopes = np.append(1.5, np.zeros(59))
    rows = rows_with(slopes, 800)
    found = Additive(knots=0).fit(rows, 0, None).scorer.coefficients
    ridges = [fit_logistic(rows.X, rows.target, rows.weight, p)[0] for p in np.logspace(-1, 3, 9)]
    assert np.linalg.norm(found - slopes) < 0.6 * min(np.linalg.norm(r - slopes) for r in ridges)


def test_very_many_inputs_are_cut_to_the_strongest():
    rows = rows_with(np.append(np.zeros(MOST_INPUTS + 99), 1.5), 600)
    found = Additive(knots=0).fit(rows, 0, None).scorer.coefficients
    assert np.count_nonzero(found) == MOST_INPUTS
    assert found.argmax() == len(found) - 1
