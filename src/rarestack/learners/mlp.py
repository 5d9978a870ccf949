"""scikit-learn's multilayer perceptron, as in the AST paper."""

import warnings
from typing import Self

from pydantic import NonNegativeFloat, PositiveInt

from rarestack.encoding.standard import StandardInputs
from rarestack.learners.contract import Rows
from rarestack.scorers.network import LayeredLearner, Layers
from rarestack.settings.sections import Section

# The number of epochs is the setting that regularises it, so stopping there is intended.
warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations", module="sklearn")


class MLP(LayeredLearner):
    encoder: StandardInputs

    class Options(Section):
        layers: list[PositiveInt]
        l2: NonNegativeFloat
        epochs: PositiveInt

    @classmethod
    def fit(cls, options: Options, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        from sklearn.neural_network import MLPClassifier

        encoder = StandardInputs.fit(rows)
        index, label, weight = rows.as_two_classes()
        model = MLPClassifier(
            options.layers, alpha=options.l2, max_iter=options.epochs, random_state=seed
        ).fit(encoder.encode(rows.X)[index], label, weight)
        pairs = zip(model.coefs_, model.intercepts_, strict=True)
        parameters = [parameter for pair in pairs for parameter in pair]
        return cls(encoder=encoder, layers=Layers(parameters=parameters, activation="relu"))
