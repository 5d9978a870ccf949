"""Thinning a large table: every event is kept, and the other rows in proportion to their risk.

A non-event matters to the fit as far as it could be taken for an event. Weights undo the sampling
whatever the pilot gets wrong, and unlike an offset they suit every learner and graded labels.
"""

import numpy as np

from rarestack.core.arrays import Array
from rarestack.core.parallel import in_blocks
from rarestack.encoding.rows import Rows
from rarestack.encoding.trees import tree_inputs

LEAST_NON_EVENTS_PER_EVENT = 4
# This share of the sample is spread evenly, which bounds the weights.
EVEN_SHARE = 0.2
PILOT_ROWS = (80_000, 20_000)  # non-events, events
PILOT_ROUNDS = 60
_PILOT = {"objective": "binary", "num_leaves": 12, "learning_rate": 0.2, "max_bin": 63}
_PILOT |= {"min_data_in_leaf": 50, "num_threads": 1, "force_col_wise": True, "verbosity": -1}


def kept_non_events(event: Array, most_rows: int | None) -> int:
    events = int(event.sum())
    room = max((most_rows or len(event)) - events, LEAST_NON_EVENTS_PER_EVENT * events)
    return min(room, len(event) - events)


def thin(rows: Rows, order: Array, most_rows: int | None, seed: int) -> tuple[Array, Array]:
    """The kept part of `order`, and how many rows each of those stands for."""
    is_other, room = rows.event[order] == 0, kept_non_events(rows.event, most_rows)
    if room == is_other.sum():
        return order, np.ones(len(order))
    rng, chance = np.random.default_rng(seed), np.ones(len(order))
    # A graded target marks the near misses, which the pilot cannot know.
    pull = ((_pilot_risk(rows, order, rng) + rows.target) * rows.weight)[order[is_other]]
    chance[is_other] = _chances((1 - EVEN_SHARE) * pull + EVEN_SHARE * pull.mean(), room)
    # Systematic sampling, which gives each row its chance and the sample its exact size.
    is_kept = ~is_other
    marks = rng.random() + np.arange(room)
    is_kept[np.flatnonzero(is_other)[chance[is_other].cumsum()[:-1].searchsorted(marks)]] = True
    return order[is_kept], 1 / chance[is_kept]


def _pilot_risk(rows: Rows, order: Array, rng: np.random.Generator) -> Array:
    """From a few trees on a sample rich in events."""
    import lightgbm

    classes = [order[rows.event[order] == label] for label in (0, 1)]
    drawn = [rng.permutation(own)[:most] for own, most in zip(classes, PILOT_ROWS, strict=True)]
    sample = rows.take(np.concatenate(drawn))
    encoder, inputs = tree_inputs(sample, int(rng.integers(2**31)))
    trees = lightgbm.train(_PILOT, lightgbm.Dataset(inputs, sample.event), PILOT_ROUNDS)

    def log_odds(X: Array) -> Array:
        return np.asarray(trees.predict(encoder.encode(X), raw_score=True, num_threads=1))

    odds = np.exp(in_blocks(log_odds, rows.X))
    odds *= len(drawn[0]) / len(classes[0]) * len(classes[1]) / len(drawn[1])
    return odds / (1 + odds)


def _chances(size: Array, count: int) -> Array:
    """In proportion to `size` as far as 1 allows, and summing to `count`."""
    falling = np.sort(size)[::-1]
    # The scale if the k largest are certain, for each k.
    scales = (count - np.arange(count)) / falling[::-1].cumsum()[::-1][:count]
    return np.minimum(size * scales[np.argmax(scales * falling[:count] <= 1)], 1)
