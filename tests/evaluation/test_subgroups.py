import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support import cohort_of, patients

from rarestack import UserError
from rarestack.evaluation.calibration_curve import risk_distribution, smooth_calibration
from rarestack.evaluation.evidence import Evidence
from rarestack.evaluation.intervals import estimate
from rarestack.evaluation.metrics import Scored
from rarestack.evaluation.subgroups import subgroup_table


def held_out(rng, rows, truth=lambda score: score, visits=1):
    score = rng.normal(-2.5, 1.2, rows)
    event, person = rng.binomial(1, expit(truth(score))), np.repeat(np.arange(rows), visits)
    scored = Scored(event[person], expit(score)[person], 0.15)
    return Evidence("test", {"stack": [scored]}, person if visits > 1 else None)


def bands(**cohort):
    levels = cohort_of(
        patients().assign(age=np.arange(900) / 15 + 20), id="id", **cohort
    ).dataset.subgroups
    return levels["age"].value_counts(sort=False).to_dict()


def test_a_number_is_cut_at_round_thirds_or_where_the_settings_say():
    assert bands(subgroups=["age"]) == {"under 40": 300, "40 to under 60": 300, "60 or more": 300}
    assert bands(subgroups=["age"], bands={"age": [65]}) == {"under 65": 675, "65 or more": 225}
    with pytest.raises(UserError, match="not read as numbers"):
        bands(subgroups=["sex"], bands={"sex": [1]})


def contrast(evidence):
    halves = pd.DataFrame({"half": np.resize(["a", "b"], len(evidence.first.event))})
    table = subgroup_table(evidence, halves, 100, 0)
    return table[~table["is_reference"]].iloc[0]


def test_contrasts_seldom_find_what_is_not_there_and_find_what_is():
    rng = np.random.default_rng(0)
    lines = pd.DataFrame(contrast(held_out(rng, 400)) for _ in range(80))
    for metric in ("roc_auc", "recall"):
        assert (lines[f"{metric}_gap_low"] * lines[f"{metric}_gap_high"] > 0).mean() <= 0.06
    blind = contrast(held_out(rng, 3000, lambda score: np.where(np.arange(3000) % 2, -3, score)))
    assert blind["level"] == "b"
    assert blind["roc_auc_gap_low"] < blind["roc_auc_gap"] < blind["roc_auc_gap_high"] < 0


def test_the_ratios_of_a_worked_table():
    cells = np.repeat([0, 1, 2, 3], [810, 90, 20, 80])
    found = estimate(
        Evidence("test", {"stack": [Scored(cells // 2, 0.1 + cells % 2 / 2, 0.5)]}), 1000, 0
    )
    table = found.intervals.set_index("metric")[["value", "low", "high"]]
    assert table.loc["npv", "value"] == pytest.approx(810 / 830)
    assert table.loc["lr_negative", "value"] == pytest.approx(0.2 / 0.9)
    assert table.loc["flagged_per_event", "value"] == pytest.approx(170 / 80)
    simel = 8 * np.exp(np.array([0, -1.96, 1.96]) * np.sqrt(0.2 / 80 + 0.9 / 90))
    assert table.loc["lr_positive"].tolist() == pytest.approx(simel, rel=0.03)


@pytest.mark.parametrize(("rows", "visits"), [(200, 1), (200, 4), (1000, 1)])
def test_the_calibration_band_covers_a_true_curve(rows, visits):
    rng = np.random.default_rng(0)
    curves = pd.concat(smooth_calibration(held_out(rng, rows, visits=visits), 0) for _ in range(80))
    assert curves["predicted"].between(curves["low"], curves["high"]).mean() >= 0.92


def test_the_calibration_curve_follows_a_bend():
    def bent(score):
        return score + 0.25 * (score + 2.5) ** 2

    curve = smooth_calibration(held_out(np.random.default_rng(0), 30_000, bent), 0)
    middle = curve[curve["predicted"].between(0.02, 0.4)]
    score = np.log(middle["predicted"] / (1 - middle["predicted"]))
    np.testing.assert_allclose(middle["observed"], expit(bent(score)), atol=0.02)


def test_the_risks_of_each_outcome_are_all_counted():
    scored = held_out(np.random.default_rng(0), 500).first
    table = risk_distribution(scored, is_logged=True)
    assert table.filter(like="share").sum().tolist() == pytest.approx([1, 1])
    above = table["from"].iloc[20]
    assert table["share_of_events"][20:].sum() == pytest.approx(
        (scored.risk[scored.event == 1] >= above).mean()
    )
