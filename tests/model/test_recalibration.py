from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import QUICK_FIT, call, patients, saved

from rarestack import RareStackClassifier, UserError, load
from rarestack.model.labelled import read_labelled
from rarestack.model.recalibration import recalibrate
from rarestack.settings.sections import Reading
from rarestack.study.validate import validate


def rarer(rows, seed):
    """A site with a third of the event rate."""
    site = patients(rows, seed)
    return site[(site["sick"] == 0) | (site.index % 10 < 3)]


def recalibrated(model, rows, folder):
    found = read_labelled(model, saved(rows, folder / "site.csv"), Reading(), False)
    return recalibrate(model, found.dataset, found.X)


@pytest.mark.parametrize(("rows", "has_slope"), [(2000, False), (12_000, True)])
def test_risks_and_zones_hold_on_later_rows_of_the_new_site(model, tmp_path, rows, has_slope):
    found, later = recalibrated(model, rarer(rows, 1), tmp_path), rarer(30_000, 2)
    before, after = (own.predict_proba(later)[:, 1] for own in (model, found.model))
    assert later["sick"].mean() / before.mean() < 0.5
    assert 0.9 < later["sick"].mean() / after.mean() < 1.1
    assert (found.line.slope != 1) == has_slope
    assert (np.diff(after[before.argsort()]) > -1e-12).all()
    zone = found.model.predict_zone(later)
    assert (zone[later["sick"] == 0] == "rule_in").mean() == pytest.approx(0.05, abs=0.015)
    assert 0 < (zone[later["sick"] == 1] == "rule_out").mean() < 0.11


def test_the_command_writes_a_new_file_that_validate_then_passes(finished, tmp_path):
    original, site = finished / "data/model.zip", saved(rarer(5000, 1), tmp_path / "site.csv")
    later, kept = saved(rarer(5000, 2), tmp_path / "later.csv"), original.read_bytes()
    said = call(tmp_path, "rarestack", "recalibrate", original, site, "-o", "new.zip").stdout
    (ratios,) = [line.split()[-2:] for line in said.splitlines() if line.startswith("Observed")]
    assert float(ratios[0]) < 0.5 < 0.95 < float(ratios[1]) < 1.05
    refused = call(
        tmp_path, "rarestack", "recalibrate", original, site, "-o", original, check=False
    )
    assert "overwrites nothing" in refused.stderr
    assert original.read_bytes() == kept
    new = load(tmp_path / "new.zip")
    assert new.provenance["recalibrations"][0]["events"] == rarer(5000, 1)["sick"].sum()
    for own, rows, finding in [
        (load(original), later, "recalibrate"),
        (new, later, None),
        (new, site, "was fitted on"),
    ]:
        findings = " ".join(validate(own, rows, tmp_path / "out", Reading())[1])
        assert finding in findings if finding else "recalibrate" not in findings


def test_the_threshold_follows_the_studys_rule_under_isotonic_calibration_too(tmp_path):
    rows, site = patients(3000), rarer(6000, 1)
    settings = {"calibration": {"method": "isotonic"}, "threshold": {"rule": "budget"}}
    fitted = RareStackClassifier(QUICK_FIT | settings)
    fitted.fit(rows.drop(columns=["id", "sick"]), rows["sick"])
    new = recalibrated(fitted.model_, site, tmp_path).model
    assert new.predict(site).mean() == pytest.approx(0.05, abs=0.002)
    assert new.predict_proba(site)[:, 1].mean() == pytest.approx(site["sick"].mean(), rel=0.05)
    explained, risk = new.explain(site[:5]), new.predict_proba(site[:5])
    assert_allclose(
        explained.sum(axis=1) + explained.attrs["base"], np.log(risk[:, 1] / risk[:, 0])
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (rarer(150, 1), "at least 10 of each"),
        (patients(), "Leave those rows out"),
        (patients(3000, 1).assign(sick=patients(3000, 2)["sick"]), "hardly ranks"),
    ],
)
def test_rows_that_cannot_calibrate_are_refused(model, tmp_path, rows, cause):
    with pytest.raises(UserError, match=cause):
        recalibrated(model, rows, tmp_path)


def test_the_command_and_python_give_the_same_zones(finished, model, tmp_path):
    rows = saved(patients(300, 1), tmp_path / "new.csv")
    command = "predict", finished / "data/model.zip", rows, "-o", "out.csv", "--zones"
    call(tmp_path, "rarestack", *command)
    zone = pd.read_csv(tmp_path / "out.csv")["zone"]
    assert_array_equal(zone, model.predict_zone(rows))
    assert set(zone) == {"rule_out", "uncertain", "rule_in"}
    with pytest.raises(UserError, match="older than zones"):
        replace(model, zones=None).predict_zone(rows)


def test_the_report_shows_the_test_rows_in_each_zone(finished, model):
    test = pd.read_parquet(finished / "data/predictions.parquet").query("partition == 'test'")
    zone = model.zone(test["stack"].to_numpy())
    table = pd.read_csv(finished / "plots/evaluation/zones.csv", index_col="zone")
    assert table.loc["rule_out", "share_of_people"] == pytest.approx((zone == "rule_out").mean())
    ruled_in = (zone[test["outcome"] == 1] == "rule_in").mean()
    assert table.loc["rule_in", "share_of_events"] == pytest.approx(ruled_in)
    assert "rules out below a risk of" in (finished / "plots/report.html").read_text()
