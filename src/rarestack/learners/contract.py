"""What a learner is given, and what it returns."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rarestack.core.arrays import Array
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.rows import Rows
from rarestack.encoding.trees import tree_inputs
from rarestack.scorers.contract import Scorer
from rarestack.settings.sections import Section


@dataclass(frozen=True)
class Fit:
    scorer: Scorer
    # From a learner that can stop early: its loss on the evaluation set after each round,
    # and the scorer as it stood after a given number of rounds.
    losses: Sequence[float] = ()
    after_rounds: Callable[[int], Scorer] | None = None


class Learner(Section):
    """A way to fit a scorer. Its fields are its block in params.yaml."""

    def encode(self, rows: Rows, seed: int) -> tuple[Encoder, Array]:
        """Fit the encoder that suits this learner, and return it with the inputs of `rows`."""
        return tree_inputs(rows, seed)

    @abstractmethod
    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        """Fit encoded rows on one thread. `eval_set` may only decide when to stop."""

    @property
    def stops_early(self) -> bool:
        return getattr(self, "patience", None) is not None
