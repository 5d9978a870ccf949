import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support import cohort_of, patients

from rarestack import UserError
from rarestack.evaluation.bootstrap import metric_draws
from rarestack.evaluation.evidence import Evidence
from rarestack.evaluation.intervals import estimate
from rarestack.evaluation.metrics import METRICS, Scored


def sampled(rng, strata, rows_a_unit):
    """Two units a stratum, whose event rates differ more than the risks allow for."""
    unit = np.repeat(np.arange(2 * strata), rows_a_unit)
    score, shift = rng.normal(-2.5, 1, len(unit)), rng.normal(0, 0.7, 2 * strata)[unit]
    event, weight = rng.binomial(1, expit(score + shift)), rng.uniform(1, 4, len(unit))
    design = np.column_stack([unit // 2, unit % 2, np.full(len(unit), 2)])
    return Scored(event, expit(score), 0.15, weight), design


def test_the_standard_error_is_the_linearised_one_also_in_a_domain():
    scored, design = sampled(np.random.default_rng(0), 40, 60)
    inside = np.flatnonzero((design[:, 1] == 0) | (design[:, 0] % 2 == 0))  # some units are absent
    evidence = Evidence("test", {"stack": [scored]}, design=design).take(inside)
    own, draws = evidence.first, metric_draws(evidence, 3000, 0)["stack"]
    loss = (own.risk - own.event) ** 2
    share = own.weight * (loss - np.average(loss, weights=own.weight)) / own.weight.sum()
    totals = np.bincount(evidence.design[:, :2] @ [2, 1], share, 80).reshape(-1, 2)
    found = draws.resampled[0, :, METRICS.index("brier")].std()
    assert found == pytest.approx(np.sqrt((np.diff(totals) ** 2).sum()), rel=0.05)


def test_intervals_cover_with_few_strata_where_ignoring_them_does_not():
    rng = np.random.default_rng(0)
    truth = sampled(rng, 20_000, 10)[0].metrics()["observed_expected"]
    covered = []
    for _ in range(100):
        scored, design = sampled(rng, 6, 120)
        found = [
            estimate(Evidence("test", {"stack": [scored]}, design=own), 100, 0).intervals
            for own in (design, None)
        ]
        ratios = [own.set_index("metric").loc["observed_expected"] for own in found]
        covered.append([own["low"] < truth < own["high"] for own in ratios])
    by_design, by_rows = np.mean(covered, axis=0)
    assert by_design >= 0.91
    assert by_rows < 0.8


def surveyed(**columns):
    rows = patients(120).assign(**columns)
    return cohort_of(rows, id="id", strata="area", psu="village", eligible={"age": {"min": 0}})


def test_units_are_counted_before_eligibility_and_lone_ones_merged():
    area = np.repeat(["a", "b", "c"], [60, 30, 30])
    village = np.repeat([1, 2, 3, 1, 1], [20, 20, 20, 30, 30])
    built = surveyed(area=area, village=village, age=np.where(village == 3, -1, np.arange(120)))
    assert not {"area", "village"} & set(built.dataset.predictors)
    units = pd.DataFrame(built.dataset.design).drop_duplicates().values.tolist()
    assert units == [[0, 0, 3], [0, 1, 3], [2, 0, 2], [2, 1, 2]]


@pytest.mark.parametrize(
    ("village", "message"), [(1, "only one"), ([1, 2, None] * 40, "blank in 40")]
)
def test_a_design_that_gives_no_variance_is_refused(village, message):
    with pytest.raises(UserError, match=message):
        surveyed(area="a", village=village)
