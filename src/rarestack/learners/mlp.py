"""scikit-learn's multilayer perceptron, as in the AST paper."""

import warnings

from pydantic import NonNegativeFloat, PositiveInt

from rarestack.core.arrays import Array
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.rows import Rows
from rarestack.encoding.standard import standard_inputs
from rarestack.learners.contract import Fit, Learner
from rarestack.scorers.network import Network

# The number of epochs is the setting that regularises it, so stopping there is intended.
warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations", module="sklearn")


class MLP(Learner):
    layers: list[PositiveInt]
    l2: NonNegativeFloat
    epochs: PositiveInt

    def encode(self, rows: Rows, seed: int) -> tuple[Encoder, Array]:
        return standard_inputs(rows)

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        from sklearn.neural_network import MLPClassifier

        model = MLPClassifier(self.layers, alpha=self.l2, max_iter=self.epochs, random_state=seed)
        model.fit(*rows.as_two_classes())
        pairs = zip(model.coefs_, model.intercepts_, strict=True)
        return Fit(Network([parameter for pair in pairs for parameter in pair], "relu"))
