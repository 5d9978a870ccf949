"""Training a network: AdamW with averaged weights, on batches rich in events.

Averaging does the work of a decaying rate without fixing the length in advance, so a network
stops early by the same rule as a booster.
"""

from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from rarestack.core.logistic import cross_entropy, logit, sigmoid
from rarestack.core.stored import Array
from rarestack.encoding.encoder import Encoder
from rarestack.learners.contract import Rows
from rarestack.scorers.network import Activation, LayeredLearner, Layers
from rarestack.settings.sections import Section

BATCH = 256
STEPS_PER_ROUND = 50
EVENT_SHARE = 0.25
AVERAGE_EVERY = 5
# The average reaches back over about this share of the steps so far.
MEMORY = 0.25


class DescentOptions(Section):
    layers: list[PositiveInt]
    activation: Activation
    dropout: Annotated[float, Field(ge=0, lt=1)]
    rate: PositiveFloat
    decay: NonNegativeFloat
    rounds: PositiveInt
    patience: PositiveInt | None


class DescentLearner(LayeredLearner):
    history: list[Layers] = Field(default=[], exclude=True)

    @classmethod
    def descend(
        cls,
        options: DescentOptions,
        encoder: Encoder,
        inputs: Array,
        rows: Rows,
        seed: int,
        watch: Rows | None,
        gated: bool = False,
    ) -> Self:
        rounds = _rounds(options, inputs, rows, seed, gated)
        if watch is None or not options.patience:
            *_, last = rounds
            return cls(encoder=encoder, layers=last)
        watched, history, losses = encoder.encode(watch.X), [], []
        for layers in rounds:
            errors = cross_entropy(layers.forward(watched)[0], watch.target)
            history.append(layers)
            losses.append(float(np.average(errors, weights=watch.weight)))
            if len(losses) - 1 - np.argmin(losses) >= options.patience:
                break
        return cls(encoder=encoder, layers=history[-1], history=history, losses=losses)

    def stopped_at(self, rounds: int) -> Self:
        return type(self)(encoder=self.encoder, layers=[self.layers, *self.history[:rounds]][-1])


def _rounds(
    options: DescentOptions, inputs: Array, rows: Rows, seed: int, gated: bool
) -> Iterator[Layers]:
    rng = np.random.default_rng(seed)
    initial = Layers.random([inputs.shape[1], *options.layers], options.activation, gated, rng)
    initial.parameters[-1] += logit(rows.mean_target)
    # One flat vector, which the layers view, makes each update a handful of array operations.
    theta = np.concatenate([parameter.ravel() for parameter in initial.parameters])
    decay = np.concatenate([np.full(p.size, p.ndim == 2) for p in initial.parameters])
    shrink = (1 - options.rate * options.decay * decay).astype(np.float32)
    layers, average = _viewing(theta, initial), theta.copy()
    mean, square = np.zeros_like(theta), np.zeros_like(theta)
    batches, importance = _batches(rows, options.rounds * STEPS_PER_ROUND, rng)
    target = rows.target.astype(np.float32)

    def dropout(like: Array) -> Array:
        kept = rng.random(like.shape, np.float32) >= options.dropout
        return kept * np.float32(1 / (1 - options.dropout))

    for step, batch in enumerate(batches, 1):
        scores, backward = layers.forward(inputs[batch], dropout if options.dropout else None)
        gradients, _ = backward((sigmoid(scores) - target[batch]) * importance[batch], False)
        gradient = np.concatenate([part.ravel() for part in gradients])
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient * gradient - square)
        rate = options.rate * min(step / 20, 1) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        theta *= shrink
        theta -= rate * mean / (np.sqrt(square) + 1e-8)
        if step % AVERAGE_EVERY == 0:
            average += min(AVERAGE_EVERY / (MEMORY * step), 1) * (theta - average)
        if step % STEPS_PER_ROUND == 0:
            # Weights that only ever decay would become subnormal, which slows every product.
            theta[np.abs(theta) < 1e-12] = 0
            yield _viewing(average.copy(), initial)


def _viewing(theta: Array, like: Layers) -> Layers:
    parts = np.split(theta, np.cumsum([parameter.size for parameter in like.parameters])[:-1])
    shaped = [part.reshape(p.shape) for part, p in zip(parts, like.parameters, strict=True)]
    return like.model_copy(update={"parameters": shaped})


def _batches(rows: Rows, steps: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Draw events more often and weigh them down to match, which keeps the loss unbiased."""
    share = rows.mean_target
    boost = max(EVENT_SHARE / (1 - EVENT_SHARE) * (1 - share) / share, 1)
    emphasis = 1 + (boost - 1) * rows.target
    chance = rows.weight * emphasis / (rows.weight @ emphasis)
    importance = 1 / emphasis / (chance @ (1 / emphasis)) / BATCH
    drawn = np.repeat(np.arange(len(rows)), rng.multinomial(steps * BATCH, chance))
    return rng.permutation(drawn).reshape(steps, BATCH), importance.astype(np.float32)
