"""A small feed-forward network in NumPy.

Written out by hand because one backward pass then serves training and attribution alike, and a
model file can be scored without a deep-learning framework.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from rarestack.core.arrays import Array
from rarestack.scorers.contract import Attribution, Scorer

PATH_POINTS = 3

Activation = Literal["silu", "relu"]
Backward = Callable[[Array, bool], tuple[list[Array], Array]]


@dataclass(frozen=True)
class Network(Scorer):
    """`parameters` alternates weights and biases. In a gated network the first pair is the gate."""

    parameters: list[Array]
    activation: Activation
    gated: bool = False

    @classmethod
    def random(
        cls, widths: list[int], activation: Activation, gated: bool, rng: np.random.Generator
    ) -> Self:
        parameters = [np.zeros((widths[0], widths[0])), np.zeros(widths[0])] if gated else []
        for before, after in zip(widths, [*widths[1:], 1], strict=True):
            spread = 1 / np.sqrt(max(before, 1))
            parameters += [rng.uniform(-spread, spread, (before, after)), np.zeros(after)]
        single = [parameter.astype(np.float32) for parameter in parameters]
        return cls(single, activation, gated)

    def log_odds(self, inputs: Array) -> Array:
        # In double precision, so that a row's score does not vary with the size of its batch.
        return self.forward(inputs.astype(float))[0]

    def attribute(self, inputs: Array, background: Array) -> Attribution:
        """Integrated gradients from each background row, averaged."""
        inputs, background = inputs.astype(float), background.astype(float)
        points, weights = np.polynomial.legendre.leggauss(PATH_POINTS)
        values = np.zeros(inputs.shape)
        for start in background:
            step = inputs - start
            for point, weight in zip((points + 1) / 2, weights / 2, strict=True):
                _, backward = self.forward(start + point * step)
                _, slopes = backward(np.ones(len(inputs)), True)
                values += weight / len(background) * step * slopes
        base = float(self.log_odds(background).mean())
        # The quadrature leaves a small remainder.
        return Attribution(base, values).summing_to(self.log_odds(inputs))

    def attention(self, inputs: Array) -> Array:
        """Each row's softmax weights over its inputs."""
        scores = inputs @ self.parameters[0] + self.parameters[1]
        raised = np.exp(scores - scores.max(axis=1, keepdims=True))
        return raised / raised.sum(axis=1, keepdims=True)

    def forward(
        self, inputs: Array, dropout: Callable[[Array], Array] | None = None
    ) -> tuple[Array, Backward]:
        """The scores, and a function from their gradient to those of parameters and inputs."""
        dense = self.parameters[2 * self.gated :]
        weights, biases = dense[::2], dense[1::2]
        width = inputs.shape[1]
        shares = self.attention(inputs) if self.gated else inputs[:0]
        outputs = [inputs * shares * width if self.gated else inputs]
        gates: list[tuple[Array, Array | None]] = []
        for weight, bias in zip(weights[:-1], biases[:-1], strict=True):
            total = outputs[-1] @ weight
            total += bias
            gate = total > 0 if self.activation == "relu" else _fast_sigmoid(total)
            mask = dropout(total) if dropout else None
            total *= gate
            gates.append((gate, mask))
            outputs.append(total if mask is None else total * mask)

        def backward(slope: Array, to_inputs: bool) -> tuple[list[Array], Array]:
            slope, gradients = slope[:, None], []
            for depth in reversed(range(len(weights))):
                if not to_inputs:
                    gradients += [slope.sum(axis=0), outputs[depth].T @ slope]
                if depth or to_inputs or self.gated:
                    slope = slope @ weights[depth].T
                if depth:
                    gate, mask = gates[depth - 1]
                    opened = gate if mask is None else gate * mask
                    bend = outputs[depth] * (1 - gate) if self.activation == "silu" else 0
                    slope *= opened + bend
            if self.gated:
                pull = slope * outputs[0]
                at_gate = pull - shares * pull.sum(axis=1, keepdims=True)
                gradients += [at_gate.sum(axis=0), inputs.T @ at_gate]
                slope = slope * shares * width + at_gate @ self.parameters[0].T
            return gradients[::-1], slope

        return (outputs[-1] @ weights[-1] + biases[-1])[:, 0], backward


def _fast_sigmoid(values: Array) -> Array:
    """Through tanh, which NumPy vectorises: on a batch, six times faster than scipy's expit."""
    halves = np.tanh(values * 0.5)
    halves += 1
    halves *= 0.5
    return halves
