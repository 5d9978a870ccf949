"""Standard errors, and how much independent evidence stands behind them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from rarestack.core.arrays import Array
from rarestack.evaluation.bootstrap import Draws, has_sites, resampling_units
from rarestack.evaluation.evidence import Evidence
from rarestack.evaluation.metrics import Scored

LEAST_EVENTS = 8
LEAST_GROUPS = 2.5
LEAST_DESIGN_FREEDOM = 2
# Theory gives 1 for both. The tails are heavier than a normal's, and simulation asks for these.
REFITTING, MOST_FROM_REFITTING = 1.3, 1.5


@dataclass(frozen=True)
class Support:
    # Kish's effective numbers, which clustering and unequal weights lower.
    events: float
    sites: float
    # A survey's sampling units, less its strata.
    design_freedom: float
    folds: int

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        events, sites = _effective(evidence.first, resampling_units(evidence)), np.inf
        if has_sites(evidence) and len(pd.unique(np.asarray(evidence.group))) > 1:
            sites = _effective(evidence.first, evidence.group)
        freedom = np.inf
        if evidence.design is not None:
            units = pd.DataFrame(evidence.design).drop_duplicates()
            freedom = len(units) - units[0].nunique()
        return cls(events, sites, freedom, evidence.folds)

    @property
    def why_no_intervals(self) -> str | None:
        if self.events < LEAST_EVENTS - 1e-6:
            return f"they rest on fewer than {LEAST_EVENTS} independent events"
        if self.sites < LEAST_GROUPS:
            return "nearly all events come from two sites or one, too few to show how sites differ"
        if self.design_freedom < LEAST_DESIGN_FREEDOM:
            return "the rows come from too few of the survey's sampling units"
        return None

    def errors(self, draws: Draws, is_faint: Array | bool = False) -> tuple[Array, Array]:
        """Each statistic's standard error and degrees of freedom: by sites, if that is wider."""
        variance = _variance(draws.resampled.mean(axis=0), axis=0)
        variance *= self.events / max(self.events - 1, 1)
        if self.folds:
            variance += self._from_refitting(draws, variance, is_faint)
        # Few resamples, as of millions of rows, leave the error itself uncertain.
        least = min(self.events - 1, self.design_freedom, draws.resampled.shape[1] - 1)
        freedom = np.full(len(variance), max(least, 1.0))
        if not len(draws.jackknifed):
            return np.sqrt(variance), freedom
        between = _variance(draws.jackknifed, axis=0) * (len(draws.jackknifed) - 1)
        site_freedom = max(self.sites - 1, 1)
        by_sites = student(site_freedom) ** 2 * between > student(freedom) ** 2 * variance
        error = np.sqrt(np.where(by_sites, between, variance))
        return error, np.where(by_sites, site_freedom, freedom)

    def _from_refitting(self, draws: Draws, variance: Array, is_faint: Array | bool) -> Array:
        """A row's outcome also moves the other folds' fits, most where there is no signal.

        Repeats swap 1 / folds of their rows, so their disagreement tells how much.
        """
        repeats, most = len(draws.resampled), MOST_FROM_REFITTING * variance
        apart = _variance(draws.resampled - draws.resampled.mean(axis=0), axis=1).sum(axis=0)
        shown = REFITTING * self.folds * apart / (repeats - 1) if repeats > 1 else most
        return np.where(is_faint, most, np.minimum(shown, most))


def student(freedom: Array | float, comparisons: int = 1) -> Array:
    """The multiple of a standard error that holds 95%, for so many `comparisons` at once."""
    return stdtrit(freedom, 1 - 0.025 / comparisons)


def _variance(values: Array, axis: int) -> Array:
    """Where the metric is defined. `np.nanvar` would warn, which no one thread can turn off."""
    return np.ma.masked_invalid(values).var(axis).filled(np.nan)


def _effective(scored: Scored, unit: Array | None) -> float:
    weights = scored.weights * scored.event
    if unit is not None:
        weights = np.bincount(np.unique(unit, return_inverse=True)[1], weights)
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0
