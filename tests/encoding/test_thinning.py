import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.special import expit

from rarestack.encoding.rows import Rows
from rarestack.encoding.thinning import thin


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 3)).astype("float32")
    event = (rng.random(len(X)) < expit(2 * X[:, 0] * X[:, 1] - 6)) * 1
    return Rows.numeric(X, event, np.ones(len(X)))


def test_every_event_and_the_risky_rows_are_kept_and_the_weights_undo_the_sampling(rows):
    kept, inflation = thin(rows, np.arange(len(rows)), 10_000, 0)
    assert len(kept) == len(set(kept)) == 10_000
    assert inflation[rows.event[kept] == 1].tolist() == [1] * rows.event.sum()
    product = rows.X[:, 0] * rows.X[:, 1]
    assert np.isin(np.flatnonzero(product > 2), kept).mean() > 0.95
    assert np.isin(np.flatnonzero(product < 0), kept).mean() < 0.15
    for region in (product < 0, (product > 0) & (product < 1), product > 1):
        assert inflation @ region[kept] == pytest.approx(region.sum(), rel=0.05)


def test_the_cap_follows_the_events(rows):
    kept, _ = thin(rows, np.arange(len(rows)), 100, 0)
    assert len(kept) == 5 * rows.event.sum()


def test_the_rows_order_does_not_change_the_sample(rows):
    shuffle = np.random.default_rng(1).permutation(len(rows))
    kept, inflation = thin(rows, np.arange(len(rows)), 10_000, 0)
    moved, moved_inflation = thin(rows.take(shuffle), shuffle.argsort(), 10_000, 0)
    assert_array_equal(shuffle[moved], kept)
    assert_array_equal(moved_inflation, inflation)
