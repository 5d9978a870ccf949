"""The stack as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from rarestack.cohort.predictors import choose_predictors
from rarestack.core.errors import UserError
from rarestack.core.parallel import compute_on
from rarestack.core.stored import Array
from rarestack.decision.rules import choose_threshold
from rarestack.schema.cells import Cells
from rarestack.schema.schema import describe_column
from rarestack.settings.params import default_params, overlaid
from rarestack.settings.presets import preset_overlay
from rarestack.settings.sections import Settings, parse
from rarestack.sources.table import as_table
from rarestack.stacking.stack import fit_stack


class RareStackClassifier(ClassifierMixin, BaseEstimator):
    """A calibrated stack with a tuned threshold, for a rare yes/no outcome.

    Takes arrays, or DataFrames with text, categories and missing values. With the same rows and
    seed it gives the pipeline's probabilities.

    Parameters
    ----------
    settings : dict, optional
        Laid over the default params.yaml, as in ``{"stack": {"learners": ["lightgbm"]}}``.
    random_state : int, optional
        Defaults to the `seed` setting, so fits are repeatable.
    n_jobs : int, optional
        Threads; all cores by default. Results do not depend on it.

    Attributes
    ----------
    event_ : the class that is flagged: the greater of two numbers, or the rarer of two names.
    threshold_ : `predict` flags a row when its probability of `event_` is at least this.
    unused_ : the columns that were left out, each with its reason.
    """

    def __init__(
        self,
        settings: dict[str, Any] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        *,
        measurement: ArrayLike | None = None,
        limit: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        validation: tuple[Any, ArrayLike] | None = None,
    ) -> Self:
        """Fit on all of `X`.

        `measurement` and `limit`, from which `y` must follow, switch on graded labels. Rows that
        share a value of `groups` stay in one fold. The threshold is chosen on `validation`, a
        pair of rows and outcomes, or else on out-of-fold scores.
        """
        frame = self._frame(X, reset=True)
        outcomes = pd.DataFrame({"event": self._learn_classes(y)})
        check_consistent_length(frame, outcomes, measurement, groups)
        if measurement is not None or limit is not None:
            outcomes["margin"] = _margin(measurement, limit, outcomes["event"].to_numpy())
        if groups is not None:
            outcomes["group"] = pd.factorize(np.asarray(groups), sort=True)[0]
        settings = self._settings(outcomes)
        self.reading_ = settings.data.reading
        cells = Cells(as_table(frame, "X"), self.reading_)
        columns = {
            name: describe_column(cells, name, settings.cohort) for name in cells.table.frame
        }
        self.cleaning_, predictors, self.unused_ = choose_predictors(
            cells, settings.cohort, columns, set(), None, outcomes
        )
        with compute_on(settings.compute.scheduler, self.n_jobs):
            fitted = fit_stack(predictors, outcomes, settings)
        self.stack_ = fitted.stack
        if validation is None:
            self.threshold_ = choose_threshold(
                fitted.event, fitted.risk, settings.threshold, fitted.weight
            )
        else:
            event, risk = self._validation_events(validation[1]), self._risk(validation[0])
            check_consistent_length(event, risk)
            self.threshold_ = choose_threshold(event, risk, settings.threshold)
        return self

    def predict_proba(self, X: Any) -> Array:
        risk = self._risk(X)
        return np.column_stack([risk if own == self.event_ else 1 - risk for own in self.classes_])

    def predict(self, X: Any) -> Array:
        flagged = self._risk(X) >= self.threshold_
        return self.classes_[(flagged == (self.classes_[1] == self.event_)).astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _risk(self, X: Any) -> Array:
        check_is_fitted(self, "stack_")
        cells = Cells(as_table(self._frame(X, reset=False), "X"), self.reading_)
        with compute_on(threads=self.n_jobs):
            return self.stack_.probability(self.cleaning_.apply(cells))

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """Named columns are matched by name, in any order; others by position."""
        if isinstance(X, pd.DataFrame) and not reset and hasattr(self, "feature_names_in_"):
            return X
        if not isinstance(X, pd.DataFrame):
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(self.n_features_in_)])
        return pd.DataFrame(X).set_axis(names, axis=1)

    def _learn_classes(self, y: ArrayLike | None) -> Array:
        if y is None:
            raise UserError("fit requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        if pd.isna(y).any():
            raise UserError(f"y contains NaN in {pd.isna(y).sum():,} rows. Leave those rows out.")
        kind = type_of_target(y, "y", raise_unknown=True)
        if kind != "binary":
            raise UserError(f"Only binary classification is supported, but y is {kind}.")
        self.classes_, counts = np.unique(y, return_counts=True)
        if len(counts) < 2 or counts.min() < 2:
            found = "one class" if len(counts) < 2 else "a class of 1 sample"
            raise UserError(f"y has {found}; fitting needs at least two rows of each of two.")
        is_named = self.classes_.dtype.kind in "OUS"
        self.event_ = self.classes_[0 if is_named and counts[0] < counts[1] else 1]
        return (y == self.event_).astype(int)

    def _validation_events(self, y: ArrayLike) -> Array:
        y = np.ravel(y)
        if set(y.tolist()) != set(self.classes_):
            raise UserError(
                f"The validation outcomes must hold both of {self.classes_}, and no other."
            )
        return (y == self.event_).astype(int)

    def _settings(self, outcomes: pd.DataFrame) -> Settings:
        params = overlaid(overlaid(default_params(), preset_overlay("table")), self.settings or {})
        if isinstance(self.random_state, int | np.integer):
            params["seed"] = int(self.random_state) % 2**31
        elif self.random_state is not None:
            params["seed"] = int(check_random_state(self.random_state).randint(2**31 - 1))
        settings = parse(Settings, params)
        units = outcomes.drop_duplicates(["event", "group"]) if "group" in outcomes else outcomes
        folds = max(min(settings.training.folds, int(units["event"].value_counts().min())), 2)
        return settings.model_copy(
            update={"training": settings.training.model_copy(update={"folds": folds})}
        )


def _margin(measurement: ArrayLike | None, limit: ArrayLike | None, event: Array) -> Array:
    """How far past its limit each measurement lies, in whichever direction marks an event."""
    if measurement is None or limit is None:
        raise UserError("Graded labels need both `measurement` and `limit`.")
    above = np.asarray(measurement, float) - np.asarray(limit, float)
    if not np.isfinite(above).all():
        raise UserError("`measurement` and `limit` must be finite in every row.")
    for margin in (above, -above):
        # A value exactly at the limit may count either way.
        if ((margin > 0) == event)[margin != 0].all():
            return np.where((margin == 0) & (event == 1), np.finfo(float).tiny, margin)
    raise UserError("y is neither `measurement > limit` nor `measurement < limit`.")
