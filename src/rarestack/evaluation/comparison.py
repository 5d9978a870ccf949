"""Paired comparisons of a study's revisions, from their saved scores. Nothing is refitted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import DESIGN
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.evaluation.evidence import STACK, Evidence
from rarestack.evaluation.intervals import estimate
from rarestack.evaluation.metrics import Scored

METRICS = ["log_loss", "roc_auc", "pr_auc", "brier", "f1_pos", "precision", "recall"]
RESAMPLES = 1000
# Of the log loss. Another training seed really does change it by about this much.
LEAST_CHANGE = 0.005
# An interval that reaches beyond this leaves the question open.
ALIKE_WITHIN = 0.05
_SCORED = ("event", "risk", "threshold", "weight", "rank", "fold")


@dataclass(frozen=True)
class Comparison:
    # For each metric: `first`, `second`, `difference` (second less first), `low` and `high`.
    table: pd.DataFrame
    # Of the second: better, worse, indistinguishable, or undecided for want of events.
    verdict: str
    notes: list[str]


def comparable_scores(evidence: Evidence, identity: Array) -> pd.DataFrame:
    """The stack's held-out scores, with all that a paired interval needs."""
    lines = [
        pd.DataFrame({name: getattr(own, name) for name in _SCORED if _has(own, name)}).assign(
            row=identity, repeat=repeat, evidence=evidence.kind
        )
        for repeat, own in enumerate(evidence.models[STACK])
    ]
    ties = {"person": evidence.person, "group": evidence.group}
    codes = {name: pd.factorize(own)[0] for name, own in ties.items() if own is not None}
    if evidence.design is not None:
        codes |= dict(zip(DESIGN, evidence.design.T, strict=True))
    return pd.concat(own.assign(**codes) for own in lines)


def row_identities(keys: Array) -> Array:
    """The same for a row in every revision. Identical rows are told apart by their order."""
    return keys + pd.Series(keys).groupby(keys).cumcount().to_numpy(np.uint64)


def shared_evidence(revisions: list[pd.DataFrame]) -> str:
    """The refitted headline if every revision has the same kind, else the validation rows."""
    kinds = set.intersection(*(set(own["evidence"]) for own in revisions))
    return min(kinds - {"validation"}, default="validation")


def compare(first: pd.DataFrame, second: pd.DataFrame, kind: str, count: int = 1) -> Comparison:
    """The intervals hold together, at 95%, for `count` such comparisons (Bonferroni)."""
    sides = [
        own[own["evidence"] == kind].dropna(axis=1, how="all").set_index(["repeat", "row"])
        for own in (first, second)
    ]
    paired = sides[0].index.intersection(sides[1].index).sort_values()
    before, after = (own.loc[paired] for own in sides)
    _check_same_question(before, after)
    rows = before.loc[0]
    person, group = (_tie(name, rows, after.loc[0]) for name in ("person", "group"))
    models = {STACK: _repeats(after), "first": _repeats(before)}
    folds = min(own["fold"].nunique() for own in (before, after)) if "fold" in before else 0
    designs = [own.loc[0][DESIGN].to_numpy(int) for own in (before, after) if "psu" in own]
    design = designs[0] if designs else None
    found = estimate(Evidence(kind, models, person, group, folds, design), RESAMPLES, 0, count)
    values = found.intervals.pivot(index="metric", columns="model", values="value")
    gaps = found.differences.set_index("metric").rename(columns={"value": "difference"})
    table = values.rename(columns={STACK: "second"}).join(gaps).loc[METRICS]
    table = table[["first", "second", "difference", "low", "high"]]
    notes = [f"Paired on {len(rows):,} rows with {int(rows['event'].sum()):,} events."]
    if (sizes := [len(own.loc[0]) for own in sides]) != [len(rows)] * 2:
        notes.append(
            f"The rows or the split differ: they held out {sizes[0]:,} and {sizes[1]:,} rows, and "
            "only those in both are compared."
        )
    if found.why_none:
        notes.append(f"No intervals are given: {found.why_none}.")
    return Comparison(table, _verdict(table.loc["log_loss"]), notes)


def _has(scored: Scored, name: str) -> bool:
    return getattr(scored, name) is not None


def _check_same_question(before: pd.DataFrame, after: pd.DataFrame) -> None:
    if not 0 < before["event"].sum() < len(before):
        raise UserError(
            "They share too few held-out rows to be paired, because their tables or splits differ."
        )
    if changed := int((before["event"] != after["event"]).loc[0].sum()):
        raise UserError(
            f"Their labels differ in {changed:,} of the {len(before.loc[0]):,} rows that they "
            "share, so they answer different questions."
        )
    ratio = before["weight"] / after["weight"]
    if not np.allclose(ratio, ratio.mean(), atol=0):
        raise UserError("They weigh the rows differently, so they describe different populations.")


def _tie(name: str, *sides: pd.DataFrame) -> Array | None:
    """The coarser, if they tie rows together differently."""
    known = [own[name] for own in sides if name in own]
    return min(known, key=pd.Series.nunique).to_numpy(int) if known else None


def _repeats(lines: pd.DataFrame) -> list[Scored]:
    return [
        Scored(**{name: own[name].to_numpy() for name in _SCORED if name in own})
        for _, own in lines.groupby("repeat")
    ]


def _verdict(loss: pd.Series) -> str:
    """By one metric, named in advance: a verdict from whichever moved would often be false."""
    change, low, high = loss[["difference", "low", "high"]] / loss["first"]
    if (low > 0 or high < 0) and abs(change) >= LEAST_CHANGE:
        return "better" if change < 0 else "worse"
    return "indistinguishable" if low >= -ALIKE_WITHIN and high <= ALIKE_WITHIN else "undecided"
