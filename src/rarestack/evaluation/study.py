"""Every table of a study's evaluation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array, Tables
from rarestack.decision.confusion import confusion_at
from rarestack.evaluation import tables
from rarestack.evaluation.calibration import calibration_bands
from rarestack.evaluation.curves import threshold_curve
from rarestack.evaluation.evidence import Evidence, by_repeat, ranked_within_folds
from rarestack.evaluation.intervals import estimate
from rarestack.evaluation.metrics import Scored
from rarestack.evaluation.thresholds import rule_table, threshold_stability
from rarestack.settings.sections import Threshold


@dataclass(frozen=True)
class HeldOut:
    """Scored rows, with their outcomes and subgroups."""

    rows: Dataset
    evidence: Evidence

    @classmethod
    def partition(
        cls, name: str, outcomes: pd.DataFrame, risks: pd.DataFrame, thresholds: dict[str, float]
    ) -> "HeldOut":
        rows = Dataset(outcomes[[]], outcomes)
        ranks = rows.existing_scores.fillna(rows.existing_scores.median())
        models = {
            str(model): [
                Scored(
                    rows.event,
                    risk.to_numpy(),
                    thresholds[str(model)],
                    rows.weight,
                    ranks[model].to_numpy() if model in ranks else None,
                )
            ]
            for model, risk in risks.items()
        }
        return cls(rows, Evidence(name, models, rows.person, rows.group, design=rows.design))

    @classmethod
    def refitted(
        cls, kind: str, outcomes: pd.DataFrame, scores: pd.DataFrame, rule: Threshold
    ) -> "HeldOut":
        """From `held_out_scores` over all the rows."""
        rows = Dataset(outcomes[[]], outcomes)
        models, group = by_repeat(scores, rule), rows.group
        if kind == "sites":
            models = {name: [ranked_within_folds(own)] for name, (own,) in models.items()}
            group = rows.site
        folds = scores["fold"].nunique()
        return cls(rows, Evidence(kind, models, rows.person, group, folds, rows.design))

    @property
    def predictions(self) -> pd.DataFrame:
        """Each model's held-out risk, averaged over any repeats."""
        risks = {
            name: np.mean([own.risk for own in repeats], axis=0)
            for name, repeats in self.evidence.models.items()
            if not name.startswith("member:")
        }
        known = self.rows.outcomes.reindex(columns=["id", "partition"]).astype("str")
        return known.assign(outcome=self.rows.event, **self.rows.outcomes.filter(["weight"])).join(
            pd.DataFrame(risks)
        )


@dataclass(frozen=True)
class StudyScores:
    validation: HeldOut
    test: HeldOut
    # Every row, each scored by a refitted recipe; None if the test partition is the headline.
    refitted: HeldOut | None

    @property
    def headline(self) -> HeldOut:
        return self.refitted or self.test

    @property
    def predictions(self) -> pd.DataFrame:
        parts = [self.refitted] if self.refitted else [self.validation, self.test]
        return pd.concat([own.predictions for own in parts], ignore_index=True)


def evaluation_tables(scores: StudyScores, rule: Threshold, resamples: int, seed: int) -> Tables:
    validation, test, headline = scores.validation.evidence, scores.test.evidence, scores.headline
    on_test = estimate(test, resamples, seed)
    estimates = estimate(headline.evidence, resamples, seed) if scores.refitted else on_test
    return {
        **tables.headline_tables(headline.evidence, estimates, headline.rows, resamples, seed),
        "intervals": on_test.intervals,
        "models": pd.concat(tables.model_table(own.models, own.kind) for own in (validation, test)),
        "objective": threshold_curve(validation.stack, rule.weights),
        "rules": rule_table(validation.stack, rule),
        "stability": threshold_stability(validation, rule, seed),
    }


def plot_data(scores: StudyScores, rule: Threshold) -> Tables:
    """The stack's points for `dvc plots`."""
    headline, test = scores.headline.evidence.stack, scores.test.evidence.stack
    curve = threshold_curve(headline)
    bands = calibration_bands(headline.event, headline.risk, headline.weights)
    objective = threshold_curve(scores.validation.evidence.stack, rule.weights)
    counts = confusion_at(test.event, test.risk, test.threshold)
    cells = {
        "event, flagged": counts.tp,
        "event, missed": counts.fn,
        "false alarm": counts.fp,
        "rightly not flagged": counts.tn,
    }
    return {
        "roc": curve[["false_positive_rate", "recall"]],
        "precision_recall": curve[["recall", "precision"]],
        "calibration": bands[["predicted", "observed"]],
        "threshold": objective[["threshold", "objective"]],
        "confusion": pd.DataFrame(cells.items(), columns=["cell", "rows"]),
    }


def with_partitions(outcomes: pd.DataFrame, partitions: dict[str, Array]) -> pd.DataFrame:
    return outcomes.assign(
        partition=pd.concat(pd.Series(name, rows) for name, rows in partitions.items())
    )
