"""One learner's place in the stack: its fit on all rows, or its fold models averaged."""

from dataclasses import dataclass

import numpy as np

from rarestack.core.arrays import Array
from rarestack.core.parallel import in_blocks, run_here
from rarestack.encoding.encoder import Encoder, LookedUp
from rarestack.scorers.contract import Attribution, Scorer


@dataclass(frozen=True)
class FittedLearner:
    encoder: Encoder
    scorer: Scorer
    # TreeSHAP starts from the rows that the trees saw, which balancing makes half events.
    # Recentred on the background, attributions keep their sum and start from a typical row.
    is_recentred: bool = False

    def log_odds(self, X: Array, looked_up: LookedUp | None = None) -> Array:
        return self.scorer.log_odds(self.encoder.encode(X, looked_up))

    def attribute(self, X: Array, background: Array) -> Attribution:
        rows = np.vstack([X, background]) if self.is_recentred else X
        found = self.scorer.attribute(self.encoder.encode(rows), self.encoder.encode(background))
        values = self.encoder.fold_back(found.values, X.shape[1])
        shift = values[len(X) :].mean(axis=0) if self.is_recentred else np.zeros(1)
        return Attribution(found.base + float(shift.sum()), values[: len(X)] - shift)


@dataclass(frozen=True)
class Member:
    name: str
    models: list[FittedLearner]

    def log_odds(self, X: Array) -> Array:
        return in_blocks(self.block_log_odds, X)

    def block_log_odds(self, block: Array, looked_up: LookedUp | None = None) -> Array:
        return np.mean([model.log_odds(block, looked_up) for model in self.models], axis=0)

    def attribute(self, X: Array, background: Array, title: str | None = None) -> Attribution:
        tasks = [(model, X, background) for model in self.models]
        parts = run_here(FittedLearner.attribute, tasks, title)
        base = float(np.mean([part.base for part in parts]))
        return Attribution(base, np.mean([part.values for part in parts], axis=0))
