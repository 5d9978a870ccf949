"""The recipe as a scikit-learn classifier."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from rarestack.cohort.build import BuiltCohort
from rarestack.cohort.from_frame import cohort_from_frame
from rarestack.cohort.label import margin_past
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.parallel import compute_on
from rarestack.decision.zones import cut_offs
from rarestack.model.fitted_rows import FittedRows
from rarestack.model.model import Model
from rarestack.model.provenance import provenance
from rarestack.recipe.recipe import Recipe
from rarestack.schema.cells import Cells, level_key
from rarestack.settings.estimator import estimator_settings
from rarestack.settings.sections import Reading, Settings
from rarestack.sources.table import as_table


class RareStackClassifier(ClassifierMixin, BaseEstimator):
    """A calibrated stack with a tuned threshold, for a rare yes/no outcome.

    Takes arrays, or DataFrames with text, categories and missing values. With the same rows and
    seed it gives the pipeline's probabilities.

    Parameters
    ----------
    settings : dict, optional
        Laid over the default params.yaml, as in ``{"stack": {"learners": ["lightgbm"]}}``.
        One that only a study can honour, such as `split.test`, is refused.
    random_state : int, optional
        Defaults to the `seed` setting, so fits are repeatable.
    n_jobs : int, optional
        Threads; all cores by default. Results do not depend on it.

    Attributes
    ----------
    model_ : Model
        What `save` writes, and `rarestack.load` returns.
    event_ : object
        The class that is flagged: `label.positive`, else the greater of two numbers or the rarer
        of two names.
    threshold_ : float
        `predict` flags a row when its probability of `event_` is at least this.
    unused_ : dict
        The columns that were left out, each with its reason.

    Examples
    --------
    >>> fitted = RareStackClassifier({"stack": {"learners": ["splines"]}}).fit(X, y)
    >>> fitted.explain(X).abs().mean().idxmax()
    'age'
    >>> fitted.save("fitted.zip")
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
        sample_weight: ArrayLike | None = None,
        *,
        measurement: ArrayLike | None = None,
        limit: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        validation: tuple[Any, ...] | None = None,
    ) -> Self:
        """Fit on every eligible row of `X`.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, columns)
            Raw rows, with any column that the settings name as id, group or time.
        y : array of two classes
        sample_weight : array, optional
            How many people each row stands for. A row of weight 0 is left out.
        measurement, limit : array or float, optional
            Switch on graded labels. `y` must be the measurement above, or below, the limit.
        groups : array, optional
            Rows that share a value stay in one fold.
        validation : (X, y) or (X, y, sample_weight), optional
            The rows on which to choose the threshold, in place of out-of-fold scores.

        Returns
        -------
        self
        """
        settings, frame = estimator_settings(self.settings or {}), self._frame(X, reset=True)
        event = self._learn_classes(y, settings.label.positives)
        check_consistent_length(frame, event, measurement, groups)
        is_graded = measurement is not None or limit is not None
        margin = margin_past(measurement, limit, event) if is_graded else None
        outcome = pd.Series(event, name=getattr(y, "name", None))
        weight = None if sample_weight is None else _weights(sample_weight, len(frame))
        classes = sorted(map(str, self.classes_), key=lambda own: own == str(self.event_))
        built = cohort_from_frame(frame, outcome, classes, margin, groups, weight, settings)
        recipe = self._recipe(settings, built)
        with compute_on(settings.compute.scheduler, self.n_jobs):
            fitted = recipe.fit(built.dataset)
        self.unused_ = built.record.unused | fitted.unused
        self.model_ = Model(
            built.schema.keeping(fitted.stack.columns.names),
            built.rules,
            fitted.stack,
            threshold=np.nan,  # chosen below, perhaps on this model's own scores
            title=settings.report.title,
            names=settings.report.names,
            is_simulated=False,
            fitted_rows=FittedRows.of(fitted.stack.columns.matrix(built.dataset.predictors)),
            provenance=provenance(
                {**dict(recipe), "threshold": settings.threshold}, built.dataset.event, "all"
            ),
        )
        scored = fitted.out_of_fold if validation is None else self._score_validation(*validation)
        self.threshold_, zones = cut_offs(scored, settings.threshold)
        self.model_ = replace(self.model_, threshold=self.threshold_, zones=zones)
        return self

    def predict_proba(self, X: Any, **keywords: Any) -> Array:
        """Calibrated probabilities, a column for each of `classes_`. Keywords as in `Model`."""
        risk = self._risk(X, **keywords)
        return np.column_stack([risk if own == self.event_ else 1 - risk for own in self.classes_])

    def predict(self, X: Any, **keywords: Any) -> Array:
        """`event_` for each row whose risk reaches `threshold_`, else the other class."""
        flagged = self._risk(X, **keywords) >= self.threshold_
        return self.classes_[(flagged == (self.classes_[1] == self.event_)).astype(int)]

    def predict_zone(self, X: Any, **keywords: Any) -> Array:
        """`rule_out`, `uncertain` or `rule_in` for each row, as to `event_`."""
        risk = self._risk(X, **keywords)
        return self.model_.zone(risk)

    def explain(self, X: Any, **keywords: Any) -> pd.DataFrame:
        """Each predictor's share of each row's log-odds of `event_`; see `Model.explain`."""
        check_is_fitted(self, "model_")
        with compute_on(threads=self.n_jobs):
            return self.model_.explain(self._frame(X, reset=False), **keywords)

    def save(self, path: Path | str) -> None:
        """Write a model file for `rarestack.load`, `rarestack predict` and `rarestack validate`."""
        check_is_fitted(self, "model_")
        replace(self.model_, threshold=self.threshold_).save(path)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _risk(self, X: Any, **keywords: Any) -> Array:
        check_is_fitted(self, "model_")
        with compute_on(threads=self.n_jobs):
            return self.model_.predict_proba(self._frame(X, reset=False), **keywords)[:, 1]

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """Named columns are matched by name, in any order; others by position."""
        if isinstance(X, pd.DataFrame) and not reset and hasattr(self, "feature_names_in_"):
            return X
        if not isinstance(X, pd.DataFrame):
            X = check_array(
                X,
                dtype=None,
                ensure_all_finite=False,
                ensure_min_samples=int(reset),
                estimator=self,
            )
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(self.n_features_in_)])
        return pd.DataFrame(X).set_axis(names, axis=1)

    def _learn_classes(self, y: ArrayLike | None, positives: list[str]) -> Array:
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
        if positives:
            keys = {level_key(value) for value in positives}
            named = [own for own in self.classes_ if level_key(str(own)) in keys]
            if len(named) != 1:
                raise UserError(f"label.positive must name one of y's classes, {self.classes_}.")
            self.event_ = named[0]
        return (y == self.event_).astype(int)

    def _score_validation(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> pd.DataFrame:
        frame, y = self._frame(X, reset=False), np.ravel(y)
        check_consistent_length(frame, y)
        cells = Cells(as_table(frame, "The validation X"), Reading())
        eligible = np.ones(len(y), bool)
        for criterion in self.model_.cohort.eligible:
            eligible &= criterion.is_met(cells).to_numpy()
        if set(y[eligible].tolist()) != set(self.classes_):
            raise UserError(
                f"The validation outcomes must hold both of {self.classes_}, and no other."
            )
        event = (y[eligible] == self.event_).astype(int)
        weight = (
            self.model_.cohort.weights(cells)
            if sample_weight is None
            else _weights(sample_weight, len(y))
        )
        scored = pd.DataFrame({"event": event, "risk": self._risk(frame[eligible])})
        return scored.assign(weight=1.0 if weight is None else np.nan_to_num(weight)[eligible])

    def _recipe(self, settings: Settings, built: BuiltCohort) -> Recipe:
        """With this estimator's seed, and no more folds than there are events."""
        seed = settings.seed
        if isinstance(self.random_state, int | np.integer):
            seed = int(self.random_state) % 2**31
        elif self.random_state is not None:
            seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        units = built.dataset.outcomes
        if "group" in units:
            units = units.drop_duplicates(["event", "group"])
        folds = int(np.clip(units["event"].value_counts().min(), 2, settings.training.folds))
        training = settings.training.model_copy(update={"folds": folds})
        return Recipe.of(settings).model_copy(update={"seed": seed, "training": training})


def _weights(sample_weight: ArrayLike, rows: int) -> Array:
    weight = np.asarray(sample_weight, float)
    if weight.shape != (rows,) or not np.isfinite(weight).all() or (weight < 0).any():
        raise UserError(f"sample_weight must be {rows:,} finite numbers, none of them negative.")
    if not weight.any():
        raise UserError("Every sample weight is zero.")
    return weight
