import numpy as np
import pytest
from scipy.special import expit, logit, ndtr
from support import settings_with

from rarestack.decision.zones import Zones

RULE = settings_with().threshold


def chosen(events, others, rng, gap=1.0, weight=None):
    event = np.repeat([1, 0], [events, others])
    return Zones.choose(event, expit(rng.normal(size=len(event)) + gap * event), RULE, weight)


@pytest.mark.parametrize("events", [19, 39, 45, 300])
def test_the_zones_keep_their_error_rates_and_use_most_of_them(events):
    rng = np.random.default_rng(0)
    low, high = logit([[*vars(chosen(events, 400, rng)).values()] for _ in range(2000)]).T
    assert 0.04 < ndtr(low - 1).mean() < 0.052
    assert 0.045 < ndtr(-high).mean() < 0.051


def test_with_too_few_events_nobody_is_ruled_out():
    zones = chosen(18, 400, np.random.default_rng(0))
    assert zones.of(np.array([0, 1e-9, 1])).tolist() == ["uncertain", "uncertain", "rule_in"]


def test_weights_that_favour_high_risk_events_keep_the_rate_in_the_population():
    rng, missed = np.random.default_rng(0), []
    for _ in range(500):
        score = rng.normal(size=1200)
        chance = np.where(score < -0.5, 0.25, 1)
        kept = rng.random(1200) < chance
        event = (np.arange(1200) < 400)[kept] * 1
        missed.append(
            ndtr(logit(Zones.choose(event, expit(score[kept]), RULE, 1 / chance[kept]).low))
        )
    assert 0.035 < np.mean(missed) < 0.056


def test_where_the_zones_would_overlap_a_row_is_uncertain():
    zones = chosen(200, 200, np.random.default_rng(0), gap=8)
    assert zones.of(expit([0, 4, 8])).tolist() == ["rule_out", "uncertain", "rule_in"]


def test_a_tie_with_a_cut_off_is_uncertain():
    zones = Zones.choose(np.repeat([1, 0], 50), np.full(100, 0.3), RULE)
    assert set(zones.of(0.3 * np.array([1 - 1e-14, 1, 1 + 1e-14]))) == {"uncertain"}
