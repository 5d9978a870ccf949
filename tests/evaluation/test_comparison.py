import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from rarestack import UserError
from rarestack.evaluation import comparison
from rarestack.evaluation.comparison import comparable_scores, compare, row_identities
from rarestack.evaluation.evidence import Evidence
from rarestack.evaluation.metrics import Scored


def revisions(rows, noises, seed=0, visits=1):
    """Each sees the true log-odds through its own noise."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(-2.6, 1, rows)
    event, person = (truth + rng.logistic(size=rows) > 0) * 1, np.arange(rows).repeat(visits)
    for noise in noises:
        risk = expit(truth + noise * rng.normal(size=rows))[person]
        scored = Scored(event[person], risk, 0.2, np.ones(len(person)))
        evidence = Evidence("validation", {"stack": [scored]}, person if visits > 1 else None)
        yield comparable_scores(evidence, row_identities(person.astype("uint64") * 100))


@pytest.mark.parametrize(("rows", "others", "visits"), [(150, 1, 1), (300, 1, 3), (300, 3, 1)])
def test_equally_good_revisions_seldom_get_a_verdict(rows, others, visits, monkeypatch):
    monkeypatch.setattr(comparison, "RESAMPLES", 100)
    false = []
    for seed in range(100 // others + 20):
        first, *later = revisions(rows, [0.5] * (others + 1), seed, visits)
        verdicts = {compare(first, own, "validation", others).verdict for own in later}
        false.append(bool(verdicts & {"better", "worse"}))
    assert np.mean(false) <= 0.07


def test_a_real_change_is_found_whatever_the_order_of_the_rows():
    noisy, clean = revisions(3000, [1, 0])
    found = compare(noisy, clean[::-1], "validation")
    before, after = (log_loss(own["event"], own["risk"]) for own in (noisy, clean))
    assert found.table.loc["log_loss", "difference"] == pytest.approx(after - before)
    assert (found.verdict, compare(clean, noisy, "validation").verdict) == ("better", "worse")
    widened = compare(noisy, clean, "validation", count=5).table.loc["log_loss"]
    ratio = (widened["high"] - widened["low"]) / np.ptp(
        found.table.loc["log_loss", ["low", "high"]]
    )
    assert ratio == pytest.approx(2.576 / 1.96, rel=0.01)


@pytest.mark.parametrize(
    ("rows", "noise", "verdict"), [(3000, 0.1, "indistinguishable"), (200, 0.6, "undecided")]
)
def test_a_wide_interval_is_not_taken_for_sameness(rows, noise, verdict):
    assert compare(*revisions(rows, [noise] * 2), "validation").verdict == verdict


def test_only_shared_rows_are_paired_and_that_is_said():
    first, second = revisions(1000, [0, 1])
    notes = " ".join(compare(first[:800], second[300:], "validation").notes)
    assert "Paired on 500 rows" in notes
    assert "held out 800 and 700 rows" in notes


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda own: own.assign(event=own["event"].mask(own.index < 5, 1 - own["event"])),
            "in 5 of",
        ),
        (lambda own: own.assign(row=own["row"] + 1), "too few held-out rows"),
        (lambda own: own.assign(weight=1 + own["event"]), "weigh the rows differently"),
    ],
)
def test_what_cannot_be_paired_is_refused(change, cause):
    first, second = revisions(500, [0, 1])
    with pytest.raises(UserError, match=cause):
        compare(first, change(second), "validation")
