"""The tables behind a study's explanations, for a seeded sample of rows."""

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array, Tables, sample_rows
from rarestack.core.privacy import blurred, shared_levels, shared_range
from rarestack.explanation.attribution import explain_stack
from rarestack.explanation.measurement import explain_measurement
from rarestack.scorers.member import FittedLearner
from rarestack.scorers.network import Network
from rarestack.settings.sections import Explain
from rarestack.stacking.stack import Stack


def explain_sample(
    stack: Stack, train: Dataset, held_out: Dataset, settings: Explain, seed: int
) -> Tables:
    """Each table but `attention` has a line for each sampled row of `held_out`."""
    rows = sample_rows(len(held_out), settings.rows, seed)
    sample = held_out.take(rows)
    X, names = stack.columns.matrix(sample.predictors), stack.columns.names
    members, found = [member.name for member in stack.members], explain_stack(stack, X, True)
    tables = {
        "sample": pd.DataFrame({"row": rows, "base": found.columns.base}),
        "inputs": sample.predictors[names].apply(_shown, person=sample.person),
        "stack": pd.DataFrame(found.columns.values, columns=names),
        "members": pd.DataFrame(found.members.values, columns=members),
        "member_scores": pd.DataFrame(found.member_log_odds, columns=members),
    }
    models = [model for member in stack.members for model in member.models]
    if gates := [gate for model in models if (gate := _mean_gate(model, X)) is not None]:
        attention = pd.DataFrame({"column": names, "weight": np.mean(gates, axis=0)})
        tables["attention"] = attention.sort_values("weight", ascending=False, kind="stable")
    if settings.measurement and train.measurement is not None:
        values = explain_measurement(train, stack.columns, X, seed)
        tables["measurement"] = pd.DataFrame(values, columns=names)
    return tables


def _mean_gate(model: FittedLearner, X: Array) -> Array | None:
    """How a gated network spreads its attention, which sums to 1, over the user's columns."""
    if not (isinstance(model.scorer, Network) and model.scorer.gated):
        return None
    shares = model.scorer.attention(model.encoder.encode(X).astype(float))
    return model.encoder.fold_back(shares, X.shape[1]).mean(axis=0)


def _shown(values: pd.Series, person: Array | None) -> pd.Series:
    """As far as a figure may show them: without the extremes and levels of a few people."""
    if values.dtype.kind != "f":
        return values.where(values.isin(shared_levels(values, person)))
    return pd.Series(blurred(values.to_numpy(), shared_range(values.to_numpy(), person)))
