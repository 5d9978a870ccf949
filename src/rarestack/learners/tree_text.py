"""scikit-learn's trees have no portable format, so they are written in LightGBM's."""

from dataclasses import dataclass

import numpy as np

from rarestack.core.arrays import Array

_NAN_IS_MISSING = 8
_MISSING_GOES_LEFT = 2


@dataclass(frozen=True)
class Nodes:
    """One tree, root first. A row goes left when its value is at most the threshold."""

    is_leaf: Array
    column: Array
    threshold: Array
    missing_left: Array
    left: Array
    right: Array
    value: Array
    count: Array


def as_text(trees: list[Nodes], width: int) -> bytes:
    """A LightGBM model whose raw score is the sum of `trees`."""
    header = [
        "tree\nversion=v4\nnum_class=1\nnum_tree_per_iteration=1\nlabel_index=0",
        f"max_feature_idx={width - 1}\nobjective=regression",
        "feature_names=" + " ".join(f"Column_{column}" for column in range(width)),
        "feature_infos=" + " ".join(["none"] * width),
    ]
    blocks = [f"Tree={number}\n{_block(tree)}\n" for number, tree in enumerate(trees)]
    return "\n".join([*header, "", *blocks, "end of trees\n"]).encode()


def _block(tree: Nodes) -> str:
    leaf, split = tree.is_leaf, ~tree.is_leaf
    # Splits are numbered from 0 upward and leaves from -1 downward.
    number = np.where(leaf, -np.cumsum(leaf), np.cumsum(split) - 1)
    fields = {
        "num_leaves": np.array([leaf.sum()]),
        "num_cat": np.array([0]),
        "split_feature": tree.column[split],
        "threshold": tree.threshold[split].clip(-1e300, 1e300),
        "decision_type": _NAN_IS_MISSING + _MISSING_GOES_LEFT * tree.missing_left[split],
        "left_child": number[tree.left[split]],
        "right_child": number[tree.right[split]],
        "leaf_value": tree.value[leaf],
        "leaf_count": tree.count[leaf],
        "internal_count": tree.count[split],
    }
    return "".join(f"{key}={' '.join(map(str, a.tolist()))}\n" for key, a in fields.items())
