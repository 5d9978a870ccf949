"""The simple model written out, so that a reader can compute its risks without rarestack.

The log-odds are the sum of the `coefficient`s of the lines below, each times its `term`:

    intercept   1
    line        z = (asinh((x - centre) / width) - mean) / deviation, kept within ±6
    above       max(z - knot, 0)
    below       max(knot - z, 0)
    level       1 if x is that level
    other       1 if x is a level that is not listed
    missing     1 if x is missing, when its other terms are 0
    withheld    terms that would tell of a few people, and are only in the model file
"""

from typing import Any

import numpy as np
import pandas as pd

from rarestack.baselines.logistic import SimpleModel
from rarestack.core.arrays import Array, two_values
from rarestack.core.privacy import is_digest
from rarestack.encoding.levels import MANY_LEVELS
from rarestack.encoding.rows import Rows
from rarestack.encoding.smooth import curves_of

COLUMNS = ["column", "term", "level", "knot", "coefficient", "centre", "width", "mean", "deviation"]


def equation_table(model: SimpleModel, rows: Rows) -> pd.DataFrame:
    """`rows` are those that it was fitted on. Terms are read off by moving one value at a time."""
    squash, hinges = curves_of(model.learner.encoder)
    origin = typical_row(rows)
    origin[squash.columns] = squash.centre + squash.width * np.sinh(squash.mean.astype(float))
    pairs = {place: own for place in squash.columns if len(own := two_values(rows.X[:, place]))}
    for place, (low, _) in pairs.items():
        origin[place] = low
    intercept = model.learner.log_odds(origin[None]).item()

    def effects(place: int, values: Any) -> Array:
        return model.learner.log_odds(varied(origin, place, values)) - intercept

    slopes, bends = np.split(model.line.scorer.coefficients, [len(squash.columns)])
    lines: list[dict[str, Any]] = [{"term": "intercept", "coefficient": intercept}]
    for place, (name, levels) in enumerate(
        zip(rows.columns.names, rows.columns.levels, strict=True)
    ):
        if levels is not None:
            terms = _level_terms(levels, effects(place, np.arange(len(levels) + 2)))
        elif place in squash.columns:
            if place in pairs:
                shown = zip(pairs[place], effects(place, pairs[place]), strict=True)
                terms = [_term("level", effect, level=f"{value:g}") for value, effect in shown]
            else:
                at = list(squash.columns).index(place)
                scale = {key: float(getattr(squash, key)[at]) for key in COLUMNS[-4:]}
                terms = [_term("line", slopes[at], **scale)]
                for bend in np.flatnonzero(hinges.columns == at):
                    knot = float(hinges.knots[bend])
                    terms.append(_term("below" if knot < 0 else "above", bends[bend], knot=knot))
            terms.append(_term("missing", effects(place, [np.nan]).item()))
        else:  # in a wide table, a number that was not among the strongest
            terms = []
        lines += [{"column": name} | term for term in terms]
    if (rows.columns.level_counts > MANY_LEVELS).sum() > 1:  # each pair of their levels has a term
        lines.append({"term": "withheld"})
    return pd.DataFrame(lines, columns=COLUMNS)


def typical_row(rows: Rows) -> Array:
    """Each category's commonest code, and gaps for the numbers."""
    row = np.full(rows.X.shape[1], np.nan)
    for place in np.flatnonzero(rows.columns.is_categorical):
        named = len(rows.columns.levels[place] or [])
        row[place] = np.bincount(rows.X[:, place].astype(int))[: max(named, 1)].argmax()
    return row


def varied(row: Array, place: int, values: Any) -> Array:
    X = np.tile(row, (len(values), 1))
    X[:, place] = values
    return X


def _level_terms(levels: list[str], effects: Array) -> list[dict[str, Any]]:
    *by_level, missing, other = effects
    terms, is_withheld = [], False
    for level, effect in zip(levels, by_level, strict=True):
        if is_digest(level):
            is_withheld |= abs(effect - other) > 1e-9
        else:
            terms.append(_term("level", effect, level=level))
    terms += [_term("other", other), _term("missing", missing)]
    return [*terms, {"term": "withheld"}] if is_withheld else terms


def _term(term: str, coefficient: float, **details: Any) -> dict[str, Any]:
    return {"term": term, "coefficient": float(coefficient), **details}
