"""Each statistic against an independent implementation or a worked value."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import norm
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint
from support import settings_with

from rarestack.core.logistic import clipped_logit
from rarestack.evaluation import evidence
from rarestack.evaluation.bootstrap import metric_draws
from rarestack.evaluation.calibration import calibration_curve, calibration_line, net_benefit
from rarestack.evaluation.delong import delong_p
from rarestack.evaluation.metrics import HEADLINE, Scored


def simulated(rows, seed):
    rng = np.random.default_rng(seed)
    risk = expit(rng.normal(-2.5, 1.4, rows))
    return Scored((rng.random(rows) < risk).astype(int), risk, 0.2)


CASE = simulated(600, 0)


@pytest.mark.parametrize("weighted", [False, True])
def test_metrics_match_scikit_learn_with_ties(weighted):
    event, risk = CASE.event, CASE.risk.round(2).clip(0.01)
    weight = np.random.default_rng(0).poisson(1, 600) if weighted else np.ones(600)
    of_risk = {
        "roc_auc": metrics.roc_auc_score,
        "pr_auc": metrics.average_precision_score,
        "log_loss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
        "observed_expected": lambda y, p, sample_weight: (sample_weight @ y) / (sample_weight @ p),
    }
    of_flag = {
        "f1_pos": metrics.f1_score,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "precision": metrics.precision_score,
        "recall": metrics.recall_score,
        "accuracy": metrics.accuracy_score,
        "kappa": metrics.cohen_kappa_score,
    }
    ours = Scored(event, risk, 0.2).weighted_metrics(weight[None].astype(float))
    for references, given in ((of_risk, risk), (of_flag, risk >= 0.2)):
        for name, reference in references.items():
            assert ours[name][0] == pytest.approx(reference(event, given, sample_weight=weight)), (
                name
            )


@pytest.mark.parametrize("copies", [1, 3])
def test_intervals_cover_the_truth_with_and_without_groups(copies):
    truth, covered = pd.Series(simulated(1_000_000, 999).metrics())[list(HEADLINE)], []
    for seed in range(200):
        group = np.repeat(np.arange(800), copies)
        sample = simulated(800, seed).take(group)
        draws = metric_draws({"m": sample}, group if copies > 1 else None, 300, seed)["m"][
            truth.index
        ]
        covered.append((draws.quantile(0.025) <= truth) & (truth <= draws.quantile(0.975)))
    coverage = pd.DataFrame(covered).mean()
    assert coverage.between(0.9, 0.99).all(), coverage


def test_differences_are_paired():
    models = {"stack": CASE, "twin": CASE, "noise": Scored(CASE.event, simulated(600, 1).risk, 0.2)}
    table = evidence.performance(models, pd.DataFrame(), None, 200, 0)["differences"].set_index(
        ["model", "metric"]
    )
    assert (table.loc["twin", ["value", "low", "high"]] == 0).all(axis=None)
    assert table.loc[("noise", "roc_auc"), "low"] > 0


def test_delong_matches_the_quadratic_textbook_form():
    first = CASE.risk.round(2)
    second = clipped_logit(CASE.risk) + np.random.default_rng(1).normal(0, 0.8, 600)
    wins = np.array(
        [
            (np.sign(s[CASE.event == 1][:, None] - s[CASE.event == 0]) + 1) / 2
            for s in (first, second)
        ]
    )
    covariance = (
        np.cov(wins.mean(axis=2)) / wins.shape[1] + np.cov(wins.mean(axis=1)) / wins.shape[2]
    )
    contrast = np.array([1, -1])
    z = contrast @ wins.mean(axis=(1, 2)) / np.sqrt(contrast @ covariance @ contrast)
    assert delong_p(CASE.event, first, second) == pytest.approx(2 * norm.sf(abs(z)))
    thrice = np.repeat(np.arange(600), 3)
    clustered = delong_p(CASE.event[thrice], first[thrice], second[thrice], thrice)
    assert clustered == pytest.approx(2 * norm.sf(abs(z)), rel=0.1)


def test_the_calibration_line_matches_statsmodels():
    risk, family = CASE.risk**1.3, sm.families.Binomial()
    slope = sm.GLM(CASE.event, sm.add_constant(clipped_logit(risk)), family).fit(cov_type="HC0")
    level = sm.GLM(CASE.event, np.ones(600), family, offset=clipped_logit(risk)).fit(cov_type="HC0")
    expected = [[slope.params[1], *slope.conf_int()[1]], [level.params[0], *level.conf_int()[0]]]
    assert_allclose(
        calibration_line(CASE.event, risk)[["value", "low", "high"]], expected, atol=1e-5
    )


def test_the_calibration_curve_holds_every_row_with_wilson_intervals():
    curve = calibration_curve(CASE.event, CASE.risk)
    events = (curve["observed"] * curve["rows"]).round()
    assert (curve["rows"].sum(), events.sum()) == (600, CASE.event.sum())
    assert_allclose(
        curve[["low", "high"]].T,
        proportion_confint(events, curve["rows"], method="wilson"),
        atol=1e-6,
    )


def test_net_benefit_on_a_worked_case():
    event, risk = np.array([1, 0, 1, 0, 0]), np.array([0.9, 0.5, 0.2, 0.2, 0.1])
    assert_allclose(net_benefit(event, risk, np.array([0.2, 0.5, 0.95])), [(2 - 2 / 4) / 5, 0, 0])


def test_subgroups_count_events_and_pool_rare_levels():
    site = pd.Series(["a"] * 400 + ["b"] * 195 + ["only five"] * 5)
    table = evidence.performance({"stack": CASE}, pd.DataFrame({"site": site}), None, 100, 0)[
        "subgroups"
    ].set_index("level")
    assert table["rows"].to_dict() == {"(other)": 5, "a": 400, "b": 195}
    assert table.loc["a", "roc_auc"] == pytest.approx(
        metrics.roc_auc_score(CASE.event[:400], CASE.risk[:400])
    )
    assert np.isnan(table.loc["(other)", "roc_auc"])


def test_a_threshold_is_steadier_on_more_rows():
    rule = settings_with({"threshold": {"rule": "budget"}}).threshold
    tables = [
        evidence.threshold_stability(simulated(n, 0), None, rule, 0).set_index("metric")
        for n in (300, 10_000)
    ]
    few, many = (table.loc["threshold", "high"] - table.loc["threshold", "low"] for table in tables)
    assert 0 < 3 * many < few
