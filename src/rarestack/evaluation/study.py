"""Every table of a study's evaluation."""

from dataclasses import dataclass

import pandas as pd

from rarestack.core.arrays import Array
from rarestack.evaluation import evidence
from rarestack.evaluation.cross_validation import cross_validation_tables
from rarestack.evaluation.curves import threshold_curve
from rarestack.evaluation.evidence import STACK
from rarestack.evaluation.metrics import HEADLINE, Scored
from rarestack.settings.sections import Threshold


@dataclass(frozen=True)
class HeldOut:
    """A partition's outcomes, and a column of risks for each model."""

    outcomes: pd.DataFrame
    risks: pd.DataFrame

    @property
    def group(self) -> Array | None:
        return self.outcomes["group"].to_numpy() if "group" in self.outcomes else None

    def scored(self, thresholds: dict[str, float]) -> dict[str, Scored]:
        event = self.outcomes["event"].to_numpy()
        return {
            name: Scored(event, r.to_numpy(), thresholds[name]) for name, r in self.risks.items()
        }


def evaluation_tables(
    validation: HeldOut,
    test: HeldOut,
    ablations: pd.DataFrame,
    subgroups: pd.DataFrame,
    cross_validated: dict[str, pd.DataFrame],
    thresholds: dict[str, float],
    rule: Threshold,
    resamples: int,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """`ablations` holds risks for the validation rows, and `subgroups` levels for the test rows."""
    models = {"validation": validation.scored(thresholds), "test": test.scored(thresholds)}
    stack = models["validation"][STACK]
    variants = {"Full stack": stack} | HeldOut(validation.outcomes, ablations).scored(thresholds)
    by_variant = evidence.model_table(variants, "validation").rename(columns={"model": "variant"})
    return {
        **evidence.performance(models["test"], subgroups, test.group, resamples, seed),
        **cross_validation_tables(cross_validated, rule),
        "models": pd.concat(evidence.model_table(models[part], part) for part in models),
        "ablations": by_variant,
        "objective": threshold_curve(stack.event, stack.risk, rule.weights),
        "rules": evidence.rule_table(stack, rule),
        "stability": evidence.threshold_stability(stack, validation.group, rule, seed),
    }


def headline_metrics(tables: dict[str, pd.DataFrame], partition: str) -> dict[str, float]:
    stack = tables["models"].set_index(["model", "partition"]).loc[(STACK, partition)]
    return {name: float(stack[name]) for name in (*HEADLINE, "threshold")}
