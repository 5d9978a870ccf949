"""Rows that repeat a person or a case though no setting says so, found by how they behave.

Outcomes show whether a likeness would leak. They decide only which rows stay together, as they do
in stratifying, and never which predictors are used.
"""

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.cohort.groups import groups_of
from rarestack.cohort.memorising import learnt, recalled, sure_gain
from rarestack.cohort.neighbours import compact_sets, coordinates
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.remedies import option

LEAST_ROWS = 100
LEAST_VALUES = 20
MOST_ROWS_A_VALUE = 50
SURE_Z = 4
# How much more often than their neighbours the rows of one value must share their outcome.
SHARED_OUTCOME = 0.4
# With more rows a value it may be a strong category, such as a diagnosis, so more is asked.
NEARLY_ALWAYS = 0.9
# In ROC-AUC: what recalling rows must add for them to be tied, and may still add after that.
LEAK_TO_TIE, LEAK_BEYOND_DOUBT, LEAK_LEFT = 0.04, 0.15, 0.08
LEAST_EVENTS = 20
POOL_EVENTS, POOL_OTHERS, POOL_INPUTS = 2000, 4000, 100
MOST_LINKED_ROWS = 150_000
MOST_ANCHORS = 12


def hidden_repeats(dataset: Dataset, keys: Array) -> dict[str, pd.Series]:
    """Each finding in words, with the values that tie its rows together."""
    predictors, event = dataset.predictors, dataset.event
    if len(dataset) < LEAST_ROWS or event.sum() < LEAST_EVENTS:
        return {}
    order = np.lexsort([event, keys])  # so that the file's order makes no difference
    person = np.arange(len(dataset)) if dataset.person is None else dataset.person
    pool, found = _pool(event, order), {}
    candidates = [values for _, values in predictors.items() if may_name_people(values)]
    candidates.sort(key=pd.Series.nunique, reverse=True)
    for values in [*candidates, *_fingerprint(predictors, candidates[:MOST_ANCHORS], order)]:
        if may_name_people(values) and _shares_outcomes(values, event, person, order):
            finding = (
                f"Rows with the same {values.name} share their outcome, as one person's would."
            )
            found[f"{finding} They were kept together."] = values
            person = np.asarray(groups_of([pd.Series(person), values], keys))
    points = coordinates(predictors.iloc[pool])[:, :POOL_INPUTS]
    leak = _leak_of_look_alikes(points, event[pool], person[pool])
    if leak <= LEAK_TO_TIE:
        return found
    if len(dataset) > MOST_LINKED_ROWS:  # the search takes time as their square
        raise _no_honest_split()
    sets = pd.Series(compact_sets(coordinates(predictors.iloc[order])), order).sort_index()
    joined = np.asarray(groups_of([sets, pd.Series(person)], keys))
    tied = points, event[pool], joined[pool]
    is_lumped = np.bincount(joined).max() > len(dataset) / 5
    is_certain = leak > LEAK_BEYOND_DOUBT
    if is_lumped or (is_certain and sure_gain(recalled(*tied), learnt(*tied)) > LEAK_LEFT):
        raise _no_honest_split()
    finding = (
        "Near-identical rows share their outcome, as visits of one person or copies would, so "
        "rows that look alike were kept together. If events were copied, every risk is too high."
    )
    return found | {finding: sets}


def _leak_of_look_alikes(points: Array, event: Array, person: Array) -> float:
    """Judged on one row of each known person."""
    rows = np.sort(np.unique(person, return_index=True)[1])
    points, event = points[rows], event[rows]
    if len(rows) < LEAST_ROWS or event.sum() < LEAST_EVENTS or points.shape[1] < 2:
        return 0
    apart = recalled(points, event, rows)
    drop = sure_gain(apart, recalled(points, event, compact_sets(points)))
    if not LEAK_TO_TIE < drop <= LEAK_BEYOND_DOUBT:
        return drop
    # Holding out a whole region also costs a real, intricate signal something.
    return min(drop, sure_gain(apart, learnt(points, event, rows)))


def _fingerprint(
    predictors: pd.DataFrame, anchors: list[pd.Series], order: Array
) -> list[pd.Series]:
    """Columns that stay the same together, as age, sex and height do over a person's visits."""
    fixed: set[str] = set()
    for anchor in anchors:
        same, neighbouring = (
            pairs[:: len(pairs) // 5000 + 1] for pairs in paired_rows(anchor, order)
        )
        for other in (own for own in anchors if own is not anchor and len(neighbouring)):
            within, between = (_equal_share(other, pairs) for pairs in (same, neighbouring))
            if (within - between) * np.sqrt(len(same) / (between + 1 / len(same))) > 2 * SURE_Z:
                fixed |= {str(anchor.name), str(other.name)}
    names = [name for name in predictors if name in fixed]
    if not names:
        return []
    key = predictors.groupby(names, dropna=False).ngroup().rename(" and ".join(names))
    # A column and what is derived from it also stay the same together, but tell no one apart.
    return [key] if key.nunique() > 2 * predictors[names].nunique().max() else []


def _equal_share(values: pd.Series, pairs: Array) -> float:
    return float(np.mean(values.array[pairs[:, 0]] == values.array[pairs[:, 1]]))


def may_name_people(values: pd.Series) -> bool:
    """Many values that repeat, but none of them often."""
    counts = values.value_counts()
    return len(counts) >= LEAST_VALUES and 1 < counts.iloc[0] <= max(counts.sum() / 10, 10)


def paired_rows(values: pd.Series, order: Array) -> tuple[Array, Array]:
    """Pairs of rows with the same value, and pairs with neighbouring values, as two columns.

    A measurement makes both kinds of pair alike. An id does so only for the first.
    """
    codes = pd.factorize(values, sort=True)[0]
    rows = order[np.argsort(codes[order], kind="stable")]
    rows = rows[codes[rows] >= 0]
    ordered, places = codes[rows], np.arange(len(rows))
    same = places[:-1][ordered[:-1] == ordered[1:]]
    # As many places on as its value has rows, a row's partner has one of the next values.
    later = places + np.bincount(ordered)[ordered]
    is_paired = later < len(rows)
    return rows[np.column_stack([same, same + 1])], rows[
        np.column_stack([places, later])[is_paired]
    ]


def _shares_outcomes(values: pd.Series, event: Array, person: Array, order: Array) -> bool:
    same, neighbouring = paired_rows(values, order)
    same = same[person[same[:, 0]] != person[same[:, 1]]]
    (shared, count), (usual, _) = (_agreement(event[pairs]) for pairs in (same, neighbouring))
    usual = max(usual, event.mean())
    z = (shared - usual) * np.sqrt(count / (usual * (1 - usual) + 1e-9))
    is_common = 2 * count >= max(0.1 * event.sum(), 10)
    has_few_rows = values.count() < MOST_ROWS_A_VALUE * values.nunique()
    least = SHARED_OUTCOME if has_few_rows else NEARLY_ALWAYS
    return is_common and z > SURE_Z + 1 and shared - usual > least * (1 - usual)


def _agreement(pairs: Array) -> tuple[float, float]:
    """How often an event's partner is an event, and about how many pairs that rests on."""
    return 2 * pairs.all(axis=1).sum() / max(pairs.sum(), 1), pairs.sum() / 2


def _pool(event: Array, order: Array) -> Array:
    """All rows of a small table; of a large one, a sample rich in events."""
    return np.concatenate(
        [order[event[order] == 1][:POOL_EVENTS], order[event[order] == 0][:POOL_OTHERS]]
    )


def _no_honest_split() -> UserError:
    return UserError(
        "Outcomes can be recalled from rows that look alike, so the table repeats people or looks "
        f"resampled, and no split would be honest. Name each row's person with "
        f"{option('cohort.id')}, or use the original table. If all rows are real and distinct, "
        f"say so with {option('cohort.distinct_rows')}."
    )
