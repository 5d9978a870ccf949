"""`rarestack recalibrate`: a new model file, with risks that suit another site."""

from pathlib import Path

from rarestack.evaluation.metrics import Scored
from rarestack.model.labelled import LabelledFile
from rarestack.model.model import Model
from rarestack.model.recalibration import EVENTS_FOR_A_SLOPE, recalibrate
from rarestack.report.names import METRICS

_SHOWN = "observed_expected calibration_slope log_loss brier flagged precision recall"


def write_recalibrated(model: Model, rows: LabelledFile, target: Path) -> list[str]:
    """Returns what to tell the user."""
    event, weight = rows.dataset.event, rows.dataset.weight
    found = recalibrate(model, rows.dataset, rows.X)
    before = Scored(event, found.risk_before, model.threshold, weight).metrics()
    after = Scored(event, found.cross_fitted_risk, found.cross_fitted_threshold, weight).metrics()
    found.model.save(target)
    slope = f"slope {found.line.slope:.3f}"
    if found.line.slope == 1:
        slope = f"a slope takes {EVENTS_FOR_A_SLOPE} events"
    return [
        f"{len(event):,} rows, {event.sum():,} events. "
        f"On the log-odds: intercept {found.line.intercept:+.3f}; {slope}.",
        f"{'':20}{'before':>9}{'after':>9}",
        *(f"{METRICS[key]:20}{before[key]:9.4f}{after[key]:9.4f}" for key in _SHOWN.split()),
        f"{'Threshold':20}{model.threshold:9.4f}{found.model.threshold:9.4f}",
        "After: each row was scored by a recalibration, and a threshold, that had not seen it.",
        f"Model: {target}",
    ]
