"""Training a network: AdamW with averaged weights, on batches rich in events.

Averaging does the work of a decaying rate without fixing the length in advance, so a network
stops early by the same rule as a booster.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.logistic import clipped_logit, cross_entropy
from rarestack.encoding.rows import Rows
from rarestack.learners.contract import Fit
from rarestack.scorers.network import Activation, Network
from rarestack.settings.sections import Section

BATCH = 256
STEPS_PER_ROUND = 50
EVENT_SHARE = 0.25
AVERAGE_EVERY = 5
# The average reaches back over about this share of the steps so far.
MEMORY = 0.25


class Descent(Section):
    layers: list[PositiveInt]
    activation: Activation
    dropout: Annotated[float, Field(ge=0, lt=1)]
    rate: PositiveFloat
    decay: NonNegativeFloat
    rounds: PositiveInt
    patience: PositiveInt | None


def descend(options: Descent, rows: Rows, seed: int, eval_set: Rows | None, gated: bool) -> Fit:
    history, losses = [], []
    for network in _rounds(options, rows, seed, gated):
        history.append(network)
        if eval_set and options.patience:
            errors = cross_entropy(network.forward(eval_set.X)[0], eval_set.target)
            losses.append(float(np.average(errors, weights=eval_set.weight)))
            if len(losses) - 1 - np.argmin(losses) >= options.patience:
                break
    return Fit(history[-1], losses, partial(_after_rounds, history))


def _after_rounds(history: list[Network], rounds: int) -> Network:
    return history[:rounds][-1]


def _rounds(options: Descent, rows: Rows, seed: int, gated: bool) -> Iterator[Network]:
    inputs, rng = rows.X.astype(np.float32, copy=False), np.random.default_rng(seed)
    initial = Network.random([inputs.shape[1], *options.layers], options.activation, gated, rng)
    initial.parameters[-1] += clipped_logit(rows.mean_target)
    # One flat vector, which the layers view, makes each update a handful of array operations.
    theta = np.concatenate([parameter.ravel() for parameter in initial.parameters])
    decay = np.concatenate([np.full(p.size, p.ndim == 2) for p in initial.parameters])
    shrink = (1 - options.rate * options.decay * decay).astype(np.float32)
    network, average = _viewing(theta, initial), theta.copy()
    mean, square = np.zeros_like(theta), np.zeros_like(theta)
    batches, importance = _batches(rows, options.rounds * STEPS_PER_ROUND, rng)
    target = rows.target.astype(np.float32)

    def dropout(like: Array) -> Array:
        kept = rng.random(like.shape, np.float32) >= options.dropout
        return kept * np.float32(1 / (1 - options.dropout))

    for step, batch in enumerate(batches, 1):
        scores, backward = network.forward(inputs[batch], dropout if options.dropout else None)
        gradients, _ = backward((expit(scores) - target[batch]) * importance[batch], False)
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


def _viewing(theta: Array, like: Network) -> Network:
    parts = np.split(theta, np.cumsum([parameter.size for parameter in like.parameters])[:-1])
    shaped = [part.reshape(p.shape) for part, p in zip(parts, like.parameters, strict=True)]
    return replace(like, parameters=shaped)


def _batches(rows: Rows, steps: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Draw events more often and weigh them down to match, which keeps the loss unbiased."""
    share = rows.mean_target
    boost = max(EVENT_SHARE / (1 - EVENT_SHARE) * (1 - share) / share, 1)
    emphasis = 1 + (boost - 1) * rows.target
    chance = rows.weight * emphasis / (rows.weight @ emphasis)
    importance = 1 / emphasis / (chance @ (1 / emphasis)) / BATCH
    drawn = np.repeat(np.arange(len(rows)), rng.multinomial(steps * BATCH, chance))
    return rng.permutation(drawn).reshape(steps, BATCH), importance.astype(np.float32)
