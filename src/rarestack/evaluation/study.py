"""Every table of a study's evaluation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array
from rarestack.evaluation import tables
from rarestack.evaluation.curves import threshold_curve
from rarestack.evaluation.evidence import STACK, Evidence, by_repeat, ranked_within_folds
from rarestack.evaluation.intervals import estimate
from rarestack.evaluation.metrics import HEADLINE, Scored
from rarestack.evaluation.thresholds import rule_table, threshold_stability
from rarestack.settings.sections import Threshold

Tables = dict[str, pd.DataFrame]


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


def evaluation_tables(
    validation: HeldOut,
    test: HeldOut,
    ablations: HeldOut,
    headline: HeldOut,
    rule: Threshold,
    resamples: int,
    seed: int,
) -> Tables:
    """`headline` is `test` itself, or else all the rows, each scored by a refitted recipe."""
    stack, on_test = validation.evidence.models[STACK][0], estimate(test.evidence, resamples, seed)
    variants = {"Full stack": [stack], **ablations.evidence.models}
    estimates = on_test if headline is test else estimate(headline.evidence, resamples, seed)
    rows = headline.rows
    return {
        **tables.headline_tables(headline.evidence, estimates, rows, resamples, seed),
        "intervals": on_test.intervals,
        "models": pd.concat(
            tables.model_table(own.evidence.models, own.evidence.kind) for own in (validation, test)
        ),
        "ablations": tables.model_table(variants, "validation").rename(
            columns={"model": "variant"}
        ),
        "objective": threshold_curve(stack, rule.weights),
        "rules": rule_table(stack, rule),
        "stability": threshold_stability(validation.evidence, rule, seed),
    }


def partition_metrics(evaluated: Tables, partition: str) -> dict[str, float]:
    stack = evaluated["models"].set_index(["model", "partition"]).loc[(STACK, partition)]
    return {name: float(stack[name]) for name in (*HEADLINE, "threshold")}


def with_partitions(outcomes: pd.DataFrame, partitions: dict[str, Array]) -> pd.DataFrame:
    return outcomes.assign(
        partition=pd.concat(pd.Series(name, rows) for name, rows in partitions.items())
    )
