"""One learner's place in the stack: its fitted models, averaged."""

from collections.abc import Callable

import numpy as np

from rarestack.core.parallel import run_here
from rarestack.core.stored import Array, Stored
from rarestack.encoding.standard import StandardInputs
from rarestack.learners import AnyLearner
from rarestack.learners.contract import Attribution

BLOCK_ROWS = 2048


class FoldModel(Stored):
    """A learner, and the preparation from `preprocess` that was fitted with it."""

    preparation: StandardInputs | None
    learner: AnyLearner

    def prepare(self, X: Array) -> Array:
        return self.preparation.encode(X) if self.preparation else X

    def fold_back(self, prepared: Attribution, columns: int) -> Attribution:
        return self.preparation.fold_back(prepared, columns) if self.preparation else prepared

    def log_odds(self, X: Array) -> Array:
        return self.learner.log_odds(self.prepare(X))

    def attribute(self, X: Array, background: Array) -> Attribution:
        if self.preparation is None:
            return self.learner.attribute(X, background)
        # TreeSHAP starts from the rows that the trees saw, which resampling makes half events.
        # Starting from the background instead keeps the sum, and means "a typical row".
        rows, typical = self.prepare(np.vstack([X, background])), self.prepare(background)
        found = self.fold_back(self.learner.attribute(rows, typical), X.shape[1])
        shift = found.values[len(X) :].mean(axis=0)
        return Attribution(found.base + float(shift.sum()), found.values[: len(X)] - shift)


class Member(Stored):
    name: str
    models: list[FoldModel]

    def log_odds(self, X: Array) -> Array:
        return in_blocks(lambda block: np.mean([m.log_odds(block) for m in self.models], axis=0), X)

    def attribute(self, X: Array, background: Array, title: str | None = None) -> Attribution:
        parts = run_here(FoldModel.attribute, [(m, X, background) for m in self.models], title)
        base = float(np.mean([part.base for part in parts]))
        return Attribution(base, np.mean([part.values for part in parts], axis=0))


def in_blocks(score: Callable[[Array], Array], X: Array) -> Array:
    """Score in blocks that fit the processor's cache, on all cores."""
    blocks = [(X[start : start + BLOCK_ROWS],) for start in range(0, len(X), BLOCK_ROWS)]
    return np.concatenate(run_here(score, blocks)) if blocks else np.empty(0)
