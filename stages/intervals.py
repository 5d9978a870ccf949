"""Measure every model and subgroup, with intervals, for the report."""

from rarestack.evaluation.study import evaluation_tables
from rarestack.settings.sections import Evaluation, Threshold
from stages import store


def run(seed: int, threshold: Threshold, evaluation: Evaluation) -> None:
    scores, tables = store.load("scores.joblib")
    tables |= evaluation_tables(scores, threshold, evaluation.resamples, seed)
    store.save("evaluation.joblib", tables)
