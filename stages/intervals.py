"""Measure every model and subgroup, with intervals, for the report."""

from rarestack.evaluation.study import evaluation_tables
from rarestack.evaluation.tables import ablation_table
from rarestack.settings.sections import Evaluation, Threshold
from stages import store


def run(seed: int, threshold: Threshold, evaluation: Evaluation) -> None:
    scores, tables = store.load("scores.joblib")
    tables |= evaluation_tables(scores, threshold, evaluation.resamples, seed)
    risks = store.load("ablations.parquet")
    tables["ablations"] = ablation_table(scores.validation.evidence.stack, risks, threshold)
    store.save("evaluation.joblib", tables)
