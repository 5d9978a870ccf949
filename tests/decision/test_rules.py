import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from support import settings_with

from rarestack.decision.confusion import Confusion, confusion_at, sweep
from rarestack.decision.rules import Unattainable, choose_threshold, recall_floor

EVENT, RISK = np.array([1, 0, 1, 0, 0, 1, 0, 0, 0, 0]), np.arange(10, 0, -1) / 10


def rule(**threshold):
    return settings_with({"threshold": threshold}).threshold


def test_the_papers_test_matrix():
    counts = Confusion(tn=9326, fp=315, fn=234, tp=115)
    assert (counts.f1_pos, counts.balanced_accuracy) == pytest.approx((0.2953, 0.6484), abs=5e-5)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 6)), max_size=30))
def test_the_sweep_agrees_with_trying_every_threshold(pairs):
    event, risk = np.array([(0, 3), (1, 3), *pairs]).T
    thresholds, counts = sweep(event, risk)
    assert thresholds.tolist() == sorted(set(risk), reverse=True)
    for place, threshold in enumerate(thresholds):
        swept = [cell[place] for cell in (counts.tn, counts.fp, counts.fn, counts.tp)]
        assert Confusion(*swept) == confusion_at(event, risk, threshold)

    def objective(threshold):
        flagged = risk >= threshold
        return (
            0.5 * metrics.f1_score(event, flagged)
            + 0.3 * metrics.f1_score(event, flagged, average="macro")
            + 0.2 * metrics.balanced_accuracy_score(event, flagged)
        )

    assert objective(choose_threshold(event, risk, rule())) == pytest.approx(
        max(map(objective, [*thresholds, np.inf]))
    )


def test_cost_and_budget_rules_on_a_worked_case():
    assert choose_threshold(EVENT, RISK, rule(rule="cost", cost_ratio=1.5)) == pytest.approx(0.8)
    assert choose_threshold(EVENT, RISK, rule(rule="cost", cost_ratio=5)) == pytest.approx(0.5)
    assert choose_threshold(EVENT, RISK, rule(rule="budget", alert_budget=0.25)) == pytest.approx(
        0.9
    )
    assert choose_threshold(EVENT, RISK, rule(rule="budget", alert_budget=0.05)) > RISK.max()


@pytest.mark.parametrize("events", [14, 50, 400])
def test_the_recall_floor_keeps_its_confidence(events):
    # Event scores are uniform, so the true recall at a threshold t is 1 - t.
    samples = np.random.default_rng(0).random((4000, events))
    kept = np.mean([1 - recall_floor(sample, 0.8, 0.95) >= 0.8 for sample in samples])
    assert 0.943 <= kept <= 0.99


def test_an_unattainable_floor_says_so():
    with pytest.raises(Unattainable, match="13 validation events; it takes 14"):
        recall_floor(np.linspace(0, 1, 13), 0.8, 0.95)


def test_the_weights_rule_may_flag_nobody():
    # The one event has the lowest score.
    event, risk = np.array([0] * 19 + [1]), np.linspace(0.9, 0.1, 20)
    assert choose_threshold(event, risk, rule(weights={"f1_macro": 1})) > 0.9
