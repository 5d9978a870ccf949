"""Calibrate each existing score on the training rows, and save its risks for the others."""

from rarestack.baselines.existing import calibrate_existing, existing_risks
from stages import store


def run() -> None:
    calibrations = calibrate_existing(store.load_dataset("split/train"))
    store.save("existing/calibrations.joblib", calibrations)
    store.save(
        "existing/risks.parquet", existing_risks(calibrations, store.load("split/existing.parquet"))
    )
