"""Each statistic against an independent implementation or a worked value."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint
from support import settings_with

from benchmarks.coverage import Case, measure
from rarestack.cohort.dataset import Dataset
from rarestack.core.logistic import clipped_logit
from rarestack.evaluation.bootstrap import MOST_UNITS, metric_draws
from rarestack.evaluation.calibration import calibration_bands, calibration_line, net_benefit
from rarestack.evaluation.evidence import Evidence
from rarestack.evaluation.intervals import estimate
from rarestack.evaluation.metrics import METRICS, Scored
from rarestack.evaluation.tables import headline_tables
from rarestack.evaluation.thresholds import threshold_stability
from rarestack.evaluation.verdicts import calibration_verdict, verdicts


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
    (resample,) = Scored(event, risk, 0.2).by_unit(np.arange(600), 600)(weight[None])
    ours = dict(zip(METRICS, resample, strict=True))
    for references, given in ((of_risk, risk), (of_flag, risk >= 0.2)):
        for name, reference in references.items():
            assert ours[name] == pytest.approx(reference(event, given, sample_weight=weight)), name


def test_a_weight_counts_as_that_many_rows():
    weight = np.random.default_rng(0).integers(1, 4, 600)
    repeated = CASE.take(np.arange(600).repeat(weight))
    assert replace(CASE, weight=weight * 1.0).metrics() == pytest.approx(repeated.metrics())


def test_roc_auc_compares_rows_of_one_fold_and_ranks_by_rank():
    fold = np.arange(600) % 2
    shifted = replace(CASE, risk=expit(clipped_logit(CASE.risk) + 3 * fold), fold=fold)
    within = [metrics.roc_auc_score(CASE.event[fold == k], CASE.risk[fold == k]) for k in (0, 1)]
    expected = np.average(within, weights=np.bincount(fold, CASE.event))
    assert shifted.metrics()["roc_auc"] == pytest.approx(expected)
    slopes = [own.metrics()["calibration_slope"] for own in (shifted, replace(CASE, fold=fold))]
    assert slopes[0] == pytest.approx(slopes[1])
    reversed_auc = replace(CASE, rank=-CASE.risk).metrics()["roc_auc"]
    assert reversed_auc == pytest.approx(1 - CASE.metrics()["roc_auc"])


@pytest.mark.parametrize(
    "case",
    [
        Case("test", 10),
        pytest.param(Case("test", 25, sites=4), marks=pytest.mark.slow),
        pytest.param(Case("cross_validation", 10), marks=pytest.mark.slow),
        Case("cross_validation", 25, effect=0),
        Case("sites", 25, sites=4),
    ],
    ids=str,
)
def test_intervals_keep_their_promise_where_it_is_hardest(case):
    table = measure(case, studies=150).loc[
        [
            "roc_auc",
            "pr_auc",
            "recall",
            "log_loss",
            "observed_expected",
            "lr_positive",
            "lr_negative",
        ]
    ]
    assert (table["given"] > 0.7).all()
    assert (table["covers"] >= 0.92).all(), table
    assert (table["rejects"].dropna() <= 0.07).all(), table
    assert table.loc["roc_auc", "width"] < 0.55


def intervals(models, **structure):
    evidence = Evidence(
        "test",
        {name: own if isinstance(own, list) else [own] for name, own in models.items()},
        **structure,
    )
    return estimate(evidence, 400, 0)


def width(found, metric="roc_auc"):
    line = found.intervals.set_index("metric").loc[metric]
    return line["high"] - line["low"]


def test_copies_of_people_and_repeats_of_folds_narrow_nothing():
    plain, person = width(intervals({"stack": CASE})), np.arange(600).repeat(3)
    assert width(
        intervals({"stack": CASE.take(person)}, person=person, group=person)
    ) == pytest.approx(plain)
    assert width(intervals({"stack": [CASE] * 4}, folds=5)) == pytest.approx(plain)


@pytest.mark.parametrize("visits", [1, 3])
def test_pooling_many_people_keeps_the_standard_error_even_of_a_few_events(visits):
    rng, people = np.random.default_rng(0), 8 * MOST_UNITS
    risk = expit(rng.normal(-7.5, 1, people))
    event, person = rng.binomial(1, risk), np.arange(people).repeat(visits)
    evidence = Evidence("test", {"stack": [Scored(event, risk, 0.01).take(person)]}, person)
    found = metric_draws(evidence, 1000, 0)["stack"].resampled[0, :, METRICS.index("brier")]
    assert event.sum() < 50
    assert found.std() == pytest.approx(((risk - event) ** 2).std() / np.sqrt(people), rel=0.08)


def test_one_site_is_judged_by_its_people_and_two_give_no_interval():
    one = intervals({"stack": CASE}, group=np.zeros(600))
    assert width(one) == width(intervals({"stack": CASE}))
    two = intervals({"stack": CASE, "twin": CASE}, group=np.arange(600) % 2)
    assert "two sites" in two.why_none
    assert two.intervals["low"].isna().all() and two.differences["p"].isna().all()
    assert "fewer than 8" in intervals({"stack": CASE.take(np.arange(40))}).why_none


def test_differences_are_paired_and_agree_with_delong():
    other = replace(
        CASE, rank=clipped_logit(CASE.risk) + np.random.default_rng(1).normal(0, 1.2, 600)
    )
    table = intervals({"stack": CASE, "twin": CASE, "other": other}).differences.set_index(
        ["model", "metric"]
    )
    assert (table.loc["twin", ["value", "low", "high"]] == 0).all(axis=None)
    is_event = CASE.event == 1
    wins = [own[is_event][:, None] > own[~is_event] for own in (CASE.risk, other.rank)]
    gaps = wins[0] * 1.0 - wins[1]
    error = np.sqrt(sum(gaps.mean(axis).var(ddof=1) / gaps.shape[1 - axis] for axis in (0, 1)))
    line = table.loc[("other", "roc_auc")]
    assert line["value"] == pytest.approx(gaps.mean())
    assert line["high"] - line["value"] == pytest.approx(2 * error, rel=0.1)


def test_the_calibration_line_matches_statsmodels():
    risk, family = CASE.risk**1.3, sm.families.Binomial()
    slope = sm.GLM(CASE.event, sm.add_constant(clipped_logit(risk)), family).fit(cov_type="HC0")
    level = sm.GLM(CASE.event, np.ones(600), family, offset=clipped_logit(risk)).fit(cov_type="HC0")
    line = calibration_line(CASE.event, risk, np.ones(600), np.zeros(600, int))
    assert_allclose(line.coefficients, [slope.params[1], level.params[0]], atol=1e-5)
    assert_allclose(np.linalg.norm(line.influence, axis=1), [slope.bse[1], level.bse[0]], rtol=0.02)


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.001, 0.1, "better than"),
        (-0.1, -0.001, "worse than"),
        (-0.02, 0.02, "about the same as"),
        (-0.02, 0.08, "too few events to tell"),
        (np.nan, np.nan, "too few events to tell"),
    ],
)
def test_the_verdict_follows_the_interval(low, high, verdict):
    line = {"model": "logistic", "metric": "roc_auc", "low": low, "high": high}
    assert verdicts(pd.DataFrame([line]))["verdict"].item() == verdict


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        (0.9, 1.1, "close to"),
        (0.6, 1.6, "too slight"),
        (1.1, 1.5, "run low"),
        (0.5, 0.9, "run high"),
    ],
)
def test_risks_are_said_to_match_only_when_the_interval_is_narrow(low, high, words):
    assert words in calibration_verdict(
        pd.Series({"value": (low + high) / 2, "low": low, "high": high})
    )


def test_the_calibration_bands_holds_every_row_with_wilson_intervals():
    curve = calibration_bands(CASE.event, CASE.risk, np.ones(600))
    events = (curve["observed"] * curve["rows"]).round()
    assert (curve["rows"].sum(), events.sum()) == (600, CASE.event.sum())
    assert_allclose(
        curve[["low", "high"]].T,
        proportion_confint(events, curve["rows"], method="wilson"),
        atol=1e-6,
    )


def test_net_benefit_on_a_worked_case():
    event, risk = np.array([1, 0, 1, 0, 0]), np.array([0.9, 0.5, 0.2, 0.2, 0.1])
    assert_allclose(
        net_benefit(event, risk, np.array([0.2, 0.5, 0.95]), np.ones(5)), [(2 - 2 / 4) / 5, 0, 0]
    )


def test_subgroups_count_events_and_pool_rare_levels():
    site = pd.Series(["a"] * 400 + ["b"] * 195 + ["only five"] * 5)
    evidence, subgroups = Evidence("test", {"stack": [CASE]}), pd.DataFrame({"subgroup:site": site})
    tables = headline_tables(
        evidence, estimate(evidence, 100, 0), Dataset(subgroups[[]], subgroups), 100, 0
    )
    table = tables["subgroups"].set_index("level")
    assert table["rows"].to_dict() == {"(other)": 5, "a": 400, "b": 195}
    assert table.loc["a", "roc_auc"] == pytest.approx(
        metrics.roc_auc_score(CASE.event[:400], CASE.risk[:400])
    )
    assert np.isnan(table.loc["(other)", "roc_auc"])


def test_a_threshold_is_steadier_on_more_rows():
    rule = settings_with({"threshold": {"rule": "budget"}}).threshold
    tables = [
        threshold_stability(
            Evidence("validation", {"stack": [simulated(n, 0)]}), rule, 0
        ).set_index("metric")
        for n in (300, 10_000)
    ]
    few, many = (table.loc["threshold", "high"] - table.loc["threshold", "low"] for table in tables)
    assert 0 < 3 * many < few
