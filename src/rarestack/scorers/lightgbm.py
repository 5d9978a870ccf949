"""Tree ensembles in LightGBM's text format, which LightGBM scores and explains."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import logit

from rarestack.core.arrays import Array
from rarestack.scorers.contract import Attribution, Scorer

# LightGBM holds covers as 32-bit counts; only their ratios matter.
TOTAL_COVER = 10**9
COVER_BLOCK_ROWS = 20_000


@dataclass(frozen=True)
class LightGBMTrees(Scorer):
    trees: bytes
    # Set for a forest, whose trees sum to a probability that is kept this far from 0 and 1.
    vote_floor: float | None = None

    @classmethod
    def of(cls, booster: Any) -> Self:
        """Less each input's minimum and maximum, which are single people's values."""
        blanks = "feature_infos=" + " ".join(["none"] * booster.num_feature())
        text = re.sub(r"feature_infos=.*", blanks, booster.model_to_string(num_iteration=-1))
        return cls(text.encode())

    @cached_property
    def booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.trees.decode())

    def log_odds(self, inputs: Array) -> Array:
        return self._link(self.booster.predict(inputs, raw_score=True, num_threads=1))

    def attribute(self, inputs: Array, background: Array) -> Attribution:
        contributions = self.booster.predict(inputs, pred_contrib=True, num_threads=1)
        summed = Attribution.with_base_last(contributions)
        if self.vote_floor is None:
            return summed
        base, gap = float(self._link(summed.base)), summed.values.sum(axis=1)
        gap = np.where(np.abs(gap) < 1e-9, 1e-9, gap)
        slope = (self._link(summed.base + gap) - base) / gap
        return Attribution(base, summed.values * slope[:, None])

    def truncated(self, rounds: int) -> Self:
        return replace(self, trees=self.booster.model_to_string(num_iteration=rounds).encode())

    def with_covers(self, inputs: Array, weight: Array) -> Self:
        """LightGBM's TreeSHAP weighs a branch by its count of rows, whatever their weights."""
        head, *trees = re.split(r"(?m)^(?=Tree=)", self.trees.decode())
        covers = [np.zeros(int(_values(tree, "num_leaves")[0])) for tree in trees]
        for start in range(0, len(inputs), COVER_BLOCK_ROWS):
            block = slice(start, start + COVER_BLOCK_ROWS)
            leaves = self.booster.predict(inputs[block], pred_leaf=True, num_threads=1)
            for cover, leaf in zip(covers, leaves.reshape(-1, len(trees)).T, strict=True):
                cover += np.bincount(leaf, weight[block], len(cover))
        head = re.sub(r"tree_sizes=.*\n", "", head)  # the trees' lengths are about to change
        return replace(self, trees="".join([head, *map(_recounted, trees, covers)]).encode())

    def _link(self, total: Any) -> Array:
        floor = self.vote_floor
        return total if floor is None else logit(floor + (1 - 2 * floor) * np.clip(total, 0, 1))


def _values(tree: str, key: str) -> list[str]:
    return re.findall(rf"(?m)^{key}=(.*)", tree)[0].split()


def _recounted(tree: str, cover: Array) -> str:
    leaves = np.ceil(cover / cover.sum() * TOTAL_COVER).clip(min=1).astype(int).tolist()
    children = list(zip(_values(tree, "left_child"), _values(tree, "right_child"), strict=True))
    # Leaves are numbered from -1 downward, and a split comes before its children.
    counts = [0] * len(children) + leaves[::-1]
    for split, (left, right) in reversed(list(enumerate(children))):
        counts[split] = counts[int(left)] + counts[int(right)]
    for key, values in (("leaf_count", leaves), ("internal_count", counts[: len(children)])):
        tree = re.sub(rf"(?m)^{key}=.*", f"{key}={' '.join(map(str, values))}", tree)
    return tree
