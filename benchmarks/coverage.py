"""How often the 95% intervals cover the truth, and reject a true "no difference", in simulation.

Two logistic models each see their own three of six equally strong predictors, so neither is better.
They are refitted in every fold, as a recipe is. The truth is what the fitted models score on many
fresh rows: from the one site, or on average over new sites. Sites differ in their event rate, and
in how strong each model's predictors are.

Usage: python -m benchmarks.coverage [STUDIES]
"""

import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit

from benchmarks.common import show
from rarestack.cohort.folds import Fold, cut_folds
from rarestack.core.logistic import fit_logistic
from rarestack.core.parallel import compute_on
from rarestack.evaluation.evidence import Evidence, ranked_within_folds
from rarestack.evaluation.intervals import estimate
from rarestack.evaluation.metrics import Scored

RATE, THRESHOLD = 0.1, 0.13
INPUTS = {"stack": [0, 1, 2], "rival": [3, 4, 5]}
FRESH_SITES, FRESH_ROWS = 120, 24_000


@dataclass(frozen=True)
class Case:
    evidence: str
    events: int
    sites: int = 1
    # Each predictor's log odds ratio; 0 makes the outcome noise.
    effect: float = 0.5


def draw(case: Case, rows: int, sites: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    site, spread = np.arange(rows) % sites, 0.25 * (case.sites > 1)
    strength = np.repeat(1 + spread * rng.normal(size=(sites, 2)), 3, axis=1)
    rate = RATE * np.exp(spread * rng.normal(size=sites) - spread**2 / 2)
    event = (rng.random(rows) < rate[site]) * 1
    X = rng.normal(size=(rows, 6)) + case.effect * strength[site] * event[:, None]
    return X, event, site


def study(case: Case, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng([seed, case.events, case.sites])
    X, event, site = draw(case, round(case.events / RATE), case.sites, rng)
    while (
        np.bincount(site, event).sum() - np.bincount(site, event).max() * (case.sites > 1) < 2
        or event.sum() < 5
    ):
        X, event, site = draw(case, len(X), case.sites, rng)
    fresh, fresh_event, fresh_site = draw(case, FRESH_ROWS, FRESH_SITES, rng)
    rows = np.arange(len(X))
    if case.evidence == "test":
        # Two scores that are fixed, and equally good.
        repeats, fixed = [[Fold(rows, rows)]], (np.full(3, case.effect or 0.3), -2.6)
    elif case.evidence == "sites":
        repeats = [[Fold(rows[site != own], rows[site == own]) for own in range(case.sites)]]
    else:
        repeats = [cut_folds(event, None, None, 5, seed + repeat) for repeat in range(4)]
    models, truths = {}, {}
    ranked = ranked_within_folds if case.evidence == "sites" else lambda scored: scored
    for name, inputs in INPUTS.items():
        models[name], fits = [], []
        for folds in repeats:
            risk, fold_of = np.empty(len(X)), np.empty(len(X), int)
            for number, fold in enumerate(folds):
                seen = X[fold.fit][:, inputs], event[fold.fit], np.ones(len(fold.fit))
                slopes, intercept = fixed if case.evidence == "test" else fit_logistic(*seen, 2.0)
                risk[fold.held] = expit(X[fold.held][:, inputs] @ slopes + intercept)
                fold_of[fold.held] = number
                fits.append((slopes, intercept))
            models[name].append(ranked(Scored(event, risk, THRESHOLD, fold=fold_of)))
        if name == "stack":
            which = (
                rng.integers(len(fits), size=len(fresh))
                if case.sites == 1
                else fresh_site % len(fits)
            )
            slopes, intercepts = (np.array(part)[which] for part in zip(*fits, strict=True))
            risk = expit((fresh[:, inputs] * slopes).sum(axis=1) + intercepts)
            within = fresh_site if case.evidence == "sites" else which
            truths = ranked(Scored(fresh_event, risk, THRESHOLD, fold=within)).metrics()
    folds = 0 if case.evidence == "test" else len(repeats[0])
    with compute_on(threads=1):
        found = estimate(
            Evidence(case.evidence, models, None, site if case.sites > 1 else None, folds),
            200,
            seed,
        )
    own = found.intervals[found.intervals["model"] == "stack"].set_index("metric")
    own = own.assign(truth=with_ratios(truths), p=found.differences.set_index("metric")["p"])
    return own.assign(
        given=own["low"].notna(),
        covers=own["truth"].between(own["low"], own["high"]).where(own["low"].notna()),
        rejects=(own["p"] < 0.05).where(own["p"].notna()),
        width=own["high"] - own["low"],
    )[["given", "covers", "rejects", "width"]].astype(float)


@np.errstate(all="ignore")  # a fit to noise may flag nobody
def with_ratios(metrics: dict[str, float]) -> pd.Series:
    true = pd.Series(metrics)
    true["lr_positive"] = true["recall"] / (1 - true["specificity"])
    true["lr_negative"] = (1 - true["recall"]) / true["specificity"]
    true["flagged_per_event"] = 1 / true["precision"]
    return true


def measure(case: Case, studies: int, jobs: int = 1) -> pd.DataFrame:
    """For each metric: the share of studies given an interval; and of those, the shares that cover
    and that reject, and the mean width."""
    results = Parallel(jobs, "multiprocessing")(
        delayed(study)(case, seed) for seed in range(studies)
    )
    return pd.concat(results).groupby("metric", sort=False).mean()


def main(studies: int) -> None:
    designs = [("test", n) for n in (1, 2, 4, 12)] + [("cross_validation", 1)]
    designs += [("sites", n) for n in (2, 4, 12)]
    cases = [
        Case(evidence, events, sites) for evidence, sites in designs for events in (10, 25, 100)
    ]
    cases += [
        replace(case, effect=0)
        for case in cases
        if case.evidence == "cross_validation" or case == Case("sites", 100, 4)
    ]
    lines = []
    for case in cases:
        table = measure(case, studies, jobs=-1)
        line = vars(case) | {"given": table.loc["roc_auc", "given"]}
        table = table[table["given"] > 0.25]
        if len(table):
            line |= {
                "roc_auc_covers": table.loc["roc_auc", "covers"],
                "roc_auc_width": table.loc["roc_auc", "width"],
                "roc_auc_rejects": table.loc["roc_auc", "rejects"],
                "least_cover": f"{table['covers'].min():.3f} {table['covers'].idxmin()}",
                "most_rejects": f"{table['rejects'].max():.3f} {table['rejects'].idxmax()}",
            }
        lines.append(line)
        print(case, file=sys.stderr)
    show(f"{studies} simulated studies of each kind", pd.DataFrame(lines).astype(object).fillna(""))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
