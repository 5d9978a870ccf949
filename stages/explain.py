"""Attribute the stack's log-odds for a seeded sample of validation rows."""

import pandas as pd

from rarestack.cohort.allocation import sample_rows
from rarestack.explanation.attribution import attention_weights, explain_stack
from rarestack.explanation.measurement import explain_measurement
from rarestack.settings.sections import Explain
from rarestack.stacking.stack import Stack
from stages import store


def run(seed: int, learners: list[str], explain: Explain) -> None:
    columns, members = (
        store.load("folds/columns.joblib"),
        [store.load(f"learners/{n}.joblib") for n in learners],
    )
    stack = Stack(columns=columns, members=members, head=store.load("stack/head.joblib"))
    validation = store.load("split/validation.parquet")
    rows = sample_rows(len(validation), explain.rows, seed)
    X = columns.matrix(validation.iloc[rows])
    found = explain_stack(stack, X, store.load("folds/reference.joblib").background, progress=True)
    tables = {
        "sample": pd.DataFrame({"row": rows, "base": found.columns.base}),
        "inputs": validation.iloc[rows],
        "stack": pd.DataFrame(found.columns.values, columns=columns.names),
        "members": pd.DataFrame(found.members.values, columns=learners),
        "member_scores": pd.DataFrame(found.member_log_odds, columns=learners),
        "attention": attention_weights(stack, X),
    }
    outcomes = store.load("split/train_outcomes.parquet")
    if explain.measurement and "measurement" in outcomes:
        view = explain_measurement(store.load("split/train.parquet"), outcomes, columns, X, seed)
        tables["measurement"] = pd.DataFrame(view.values, columns=columns.names)
    store.save_tables("explanation", tables)
