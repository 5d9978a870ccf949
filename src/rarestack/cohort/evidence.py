"""Which held-out rows give a study its headline. The choice rests on counts, never on scores."""

import numpy as np

from rarestack.cohort.allocation import shuffled
from rarestack.cohort.dataset import Dataset
from rarestack.cohort.folds import Fold, cut_folds, fold_structure
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.settings.sections import Headline, Split

ENOUGH_EVENTS = 100
MOST_SITES = 20
LEAST_EVENTS_ELSEWHERE = 10
# The repeats of cross-validation, for tables of up to so many cells.
REPEATS = {200_000: 4, 2_000_000: 2}


def choose_evidence(cohort: Dataset, split: Split, settings: Headline) -> str:
    site = cohort.site
    by_site = (
        np.zeros(1)
        if site is None
        else np.bincount(np.unique(site, return_inverse=True)[1], cohort.event)
    )
    can_leave_out = by_site.sum() - by_site.max() >= LEAST_EVENTS_ELSEWHERE
    if settings.evidence == "sites" and not can_leave_out:
        raise UserError(
            f"headline.evidence is sites, which needs split.group, and {LEAST_EVENTS_ELSEWHERE} "
            "events outside its largest site."
        )
    if settings.evidence != "auto":
        return settings.evidence
    if split.column or split.time:
        return "test"
    if can_leave_out and len(by_site) <= MOST_SITES:
        return "sites"
    return "test" if split.test * cohort.event.sum() >= ENOUGH_EVENTS else "cross_validation"


def outer_folds(
    cohort: Dataset, keys: Array, evidence: str, settings: Headline, seed: int
) -> list[list[Fold]]:
    """The folds of each repeat. Each repeat holds out every row once."""
    if evidence == "sites":
        sites = [cohort.site == name for name in np.unique(np.asarray(cohort.site))]
        return [[Fold(np.flatnonzero(~held), np.flatnonzero(held)) for held in sites]]
    if evidence == "test":
        return []
    order = np.lexsort([cohort.event, shuffled(keys, seed)])  # not the file's order
    ordered = cohort.take(order)
    group, _ = fold_structure(ordered)
    affordable = [count for cells, count in REPEATS.items() if cohort.predictors.size <= cells]
    repeats = [
        cut_folds(
            ordered.event, group, None, settings.folds, seed + 1000 * repeat, "headline.folds"
        )
        for repeat in range(settings.repeats or max(affordable, default=1))
    ]
    return [[Fold(order[fold.fit], order[fold.held]) for fold in folds] for folds in repeats]
