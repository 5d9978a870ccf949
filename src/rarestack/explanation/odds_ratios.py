"""The simple model's odds ratios and curves, with approximate 95% intervals."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from rarestack.baselines.logistic import SimpleModel
from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array, Tables, two_values
from rarestack.core.logistic import information
from rarestack.core.privacy import blurred, is_digest, shared_range
from rarestack.encoding.levels import MANY_LEVELS
from rarestack.encoding.rows import Rows
from rarestack.encoding.smooth import LEAST_ROWS, curves_of
from rarestack.explanation.equation import typical_row, varied

MOST_CURVES = 9
# A prior standard deviation of 1, in log-odds for each standard deviation of an input.
WEAK_PENALTY = 1.0
CURVE_SHARES = np.linspace(0.02, 0.98, 49)


def odds_ratio_tables(model: SimpleModel, rows: Rows, fitted: Dataset) -> Tables:
    """`fitted` has the outcomes of `rows`. Each ratio sets one `value` against a `reference`."""
    origin = typical_row(rows)
    slopes, covariances = _lightly_penalised(model, _clusters(fitted))

    def ratios(place: int, values: Array, reference: float) -> pd.DataFrame:
        inputs = model.learner.encoder.encode(varied(origin, place, [reference, *values]))
        change = (inputs[1:] - inputs[0])[:, model.line.used]
        effect = change @ model.line.scorer.coefficients[model.line.used]
        variance = np.max([(change @ own * change).sum(axis=1) for own in covariances], axis=0)
        margin = ndtri(0.975) * np.sqrt(variance)
        low, high = change @ slopes - margin, change @ slopes + margin
        ends = {"odds_ratio": effect, "low": np.fmin(low, effect), "high": np.fmax(high, effect)}
        about = {"column": rows.columns.names[place], "value": values, "reference": reference}
        return pd.DataFrame(about | {name: np.exp(own) for name, own in ends.items()})

    contrasts, curves = [], []
    numbers = curves_of(model.learner.encoder)[0].columns
    for place, (column, levels) in enumerate(zip(rows.X.T, rows.columns.levels, strict=True)):
        if levels and len(levels) <= MANY_LEVELS:
            counts = np.bincount(column.astype(int), minlength=len(levels))
            codes = [
                code
                for code, level in enumerate(levels)
                if counts[code] >= LEAST_ROWS and not is_digest(level)
            ]
            if len(codes) > 1:
                # The commonest; but of two the first, so that yes is set against no.
                reference = codes.pop(int(counts[codes].argmax()) if len(codes) > 2 else 0)
                names = {"value": [levels[code] for code in codes], "reference": levels[reference]}
                contrasts.append(ratios(place, np.array(codes), reference).assign(**names))
        elif place in numbers and (shared := shared_range(column, fitted.person)):
            low, high = _contrast(column, shared)
            found = ratios(place, np.array([high]), low)
            contrasts.append(
                found.assign(value=f"{high:g}", reference=f"{low:g}")[: int(high > low)]
            )
            grid = blurred(np.nanquantile(column, CURVE_SHARES), shared)
            if len(np.unique(grid)) > 3:
                curves.append(ratios(place, np.unique(grid), grid[len(grid) // 2]))
    curves.sort(key=lambda own: -np.log(own["odds_ratio"]).std())
    tables = {"odds_ratios": contrasts, "odds_curves": curves[:MOST_CURVES]}
    return {name: pd.concat(own, ignore_index=True) for name, own in tables.items() if own}


def _contrast(column: Array, shared: tuple[float, float]) -> Array:
    """The two values, or the quartiles; or where those coincide, the range."""
    if len(pair := two_values(column)):
        return pair
    quartiles = blurred(np.nanquantile(column, [0.25, 0.75], method="nearest"), shared)
    return quartiles if quartiles[1] > quartiles[0] else np.array(shared)


def _clusters(fitted: Dataset) -> Array | None:
    if fitted.design is None:
        return fitted.person
    return np.unique(fitted.design, axis=0, return_inverse=True)[1]


def _lightly_penalised(model: SimpleModel, cluster: Array | None) -> tuple[Array, list[Array]]:
    """The slopes under a weak penalty, by one Newton step; and two estimates of their covariance.

    An interval around a shrunken slope would too often miss the truth. The second covariance is
    a sandwich, which allows for weights and clusters.
    """
    rows, line, X = model.rows, model.line, model.rows.X[:, model.line.used]
    risk, weak = expit(line.scorer.log_odds(rows.X)), np.minimum(line.penalty, WEAK_PENALTY)
    prior = np.diag(np.append(weak, 1e-9))
    posterior = np.linalg.inv(information(X, rows.weight, risk) + prior)
    slopes = line.scorer.coefficients[line.used]
    slopes = slopes + posterior[:-1, :-1] @ ((line.penalty - weak) * slopes)
    residual = (rows.weight * (rows.event - risk)).astype(X.dtype)[:, None]
    scores = np.hstack([X * residual, residual])
    if cluster is not None:
        scores = pd.DataFrame(scores).groupby(cluster).sum().to_numpy()
    spread = scores.T @ scores * len(scores) / (len(scores) - 1)
    sandwich = posterior @ (spread + prior) @ posterior
    return slopes, [posterior[:-1, :-1], sandwich[:-1, :-1]]
