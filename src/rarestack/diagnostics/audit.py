"""Checks before training for the usual ways in which a study fools its author."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.cohort.evidence import ENOUGH_EVENTS
from rarestack.core.arrays import Array, Tables
from rarestack.core.errors import UserError, listed
from rarestack.core.parallel import run_here
from rarestack.decision.confusion import sweep
from rarestack.encoding.training_set import TrainingSet

NEAR_PERFECT = 0.99
LEAST_MARKED_SHARE = 0.05
BINS = 64


@dataclass(frozen=True)
class Finding:
    check: str
    message: str


def audit(data: TrainingSet, partitions: Tables, intended: list[str]) -> list[Finding]:
    """Findings from the training outcomes and all predictors. A near-perfect predictor refuses."""
    return [
        *_near_perfect(data, intended),
        *_only_in_events(data, intended),
        *_few_events(data, len(partitions["train"]), len(partitions["test"])),
        *_repeated_rows(partitions),
        *_telling_gaps(data),
        *_duplicate_columns(partitions["train"]),
        *_similar_levels(data),
    ]


def single_column_auc(data: TrainingSet, column: int) -> float:
    """Out-of-fold ROC-AUC of one column: the better of its raw order and its binned event rate."""
    rows, values = data.rows, data.rows.X[:, column]
    gaps = np.isnan(values)
    if rows.columns.is_categorical[column]:
        bins, views = values.astype(int), []
    elif gaps.all():
        return 0.5
    else:
        # The events' own quantiles add edges where a rare class is concentrated.
        sources = [values[~gaps], values[~gaps & (rows.event == 1)]]
        shares = np.linspace(0, 1, BINS // 2)
        edges = np.unique(np.concatenate([np.quantile(s, shares) for s in sources if len(s)]))
        bins = np.where(gaps, len(edges) + 1, np.searchsorted(edges, values, "right"))
        filled = np.where(gaps, np.median(values[~gaps]), values)
        views = [filled]
    rate, prior = np.full(len(rows), np.nan), np.average(rows.event, weights=rows.weight)
    for fold in data.folds:
        events, counts = (
            np.bincount(bins[fold.fit], amount[fold.fit], bins.max() + 1)
            for amount in (rows.weight * rows.event, rows.weight)
        )
        rate[fold.held] = ((events + prior) / (counts + 1))[bins[fold.held]]
    scored = ~np.isnan(rate)
    raw = [0.5 + abs(_auc(rows.event, view) - 0.5) for view in views]
    return max([_auc(rows.event[scored], rate[scored]), *raw])


def _auc(event: Array, score: Array) -> float:
    counts = sweep(event, score)[1]
    return float(np.trapezoid(np.append(0, counts.recall), np.append(0, 1 - counts.specificity)))


def _near_perfect(data: TrainingSet, intended: list[str]) -> list[Finding]:
    aucs = run_here(
        single_column_auc, [(data, place) for place in range(len(data.rows.columns.names))]
    )
    strong = {
        n: auc for n, auc in zip(data.rows.columns.names, aucs, strict=True) if auc >= NEAR_PERFECT
    }
    allowed = {name.casefold() for name in intended}
    if suspect := [name for name in strong if name.casefold() not in allowed]:
        best = max(strong[name] for name in suspect)
        raise _recorded_later(
            f"{listed(suspect)} alone predicts almost perfectly (out-of-fold ROC-AUC {best:.3f})"
        )
    return [
        Finding(
            "near-perfect", f"{name} alone reaches ROC-AUC {auc:.3f}; it is listed as intended."
        )
        for name, auc in strong.items()
    ]


def _only_in_events(data: TrainingSet, intended: list[str]) -> list[Finding]:
    """A column that is filled, or leaves its usual value, in events alone: a treatment, say."""
    rows, allowed, findings = data.rows, {name.casefold() for name in intended}, []
    is_event, gaps = rows.event == 1, rows.columns.is_missing(rows.X)
    # So many events in a row would come by chance in one table of ten thousand.
    least = np.log(1e-4 / len(rows.columns.names)) / np.log(is_event.mean())
    for name, values, is_gap in zip(rows.columns.names, rows.X.T, gaps.T, strict=True):
        others = values[~is_event & ~is_gap]
        usual = np.median(others) if len(others) > 0.01 * len(values) else np.nan
        marked = is_event[~is_gap & (values != usual)]
        if (
            marked.sum() >= max(least, LEAST_MARKED_SHARE * is_event.sum())
            and marked.mean() >= 0.97
        ):
            seen = f"is filled or non-zero in {len(marked):,} training rows"
            seen += f", and {marked.sum():,} of them are events"
            if name.casefold() not in allowed:
                raise _recorded_later(f"{name!r} {seen}")
            findings.append(Finding("only in events", f"{name} {seen}; it is listed as intended."))
    return findings


def _recorded_later(evidence: str) -> UserError:
    return UserError(
        f"{evidence}, so it may have been recorded after the outcome. Add it to cohort.drop, or to "
        "cohort.intended if it is known at prediction time."
    )


def _few_events(data: TrainingSet, train_rows: int, test_rows: int) -> list[Finding]:
    expected = round(test_rows * data.rows.event.sum() / train_rows)
    if expected >= ENOUGH_EVENTS:
        return []
    message = (
        f"The test rows hold only about {expected} events; firm conclusions take {ENOUGH_EVENTS}. "
        "Go by the headline."
    )
    return [Finding("few events", message)]


def _repeated_rows(partitions: Tables) -> list[Finding]:
    hashes = {name: pd.util.hash_pandas_object(f, index=False) for name, f in partitions.items()}
    repeats = {
        name: int(hashes[name].isin(hashes["train"]).sum()) for name in ("validation", "test")
    }
    if not any(repeats.values()):
        return []
    message = (
        f"{repeats['validation']:,} validation and {repeats['test']:,} test rows have the same "
        "predictors as a training row. If they are the same cases, set cohort.id or split.group."
    )
    return [Finding("repeated rows", message)]


def _telling_gaps(data: TrainingSet) -> list[Finding]:
    """Columns whose gaps at least double or halve the event rate, far beyond chance."""
    rows, found = data.rows, []
    for name, gaps in zip(rows.columns.names, rows.columns.is_missing(rows.X).T, strict=True):
        if not 0 < gaps.sum() < len(gaps):
            continue
        missing, known = (np.average(rows.event[s], weights=rows.weight[s]) for s in (gaps, ~gaps))
        z = abs(np.corrcoef(gaps, rows.event)[0, 1]) * np.sqrt(len(gaps))
        if z > 4 and max(missing, known) >= 2 * min(missing, known):
            found.append((z, f"{name} ({missing:.1%} when missing, {known:.1%} when not)"))
    if not found:
        return []
    shown = "; ".join(text for _, text in sorted(found, reverse=True)[:5])
    more = f", and {len(found) - 5} more" if len(found) > 5 else ""
    message = (
        f"The event rate depends on whether a value is missing: {shown}{more}. The model may use "
        "that, so check that new rows will be missing for the same reasons."
    )
    return [Finding("missingness", message)]


def _duplicate_columns(train: pd.DataFrame) -> list[Finding]:
    twins = defaultdict(list)
    for name, column in train.items():
        twins[hash(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())].append(
            name
        )
    return [
        Finding("duplicate columns", f"{' and '.join(names)} are identical, so they share credit.")
        for names in twins.values()
        if len(names) > 1
    ]


def _similar_levels(data: TrainingSet) -> list[Finding]:
    """Reported and not merged: `Aa` and `aa` may be one level mistyped, or two genotypes."""

    def plain(level: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", level).casefold().split()).rstrip(".")

    columns = zip(data.rows.columns.names, data.rows.columns.levels, strict=True)
    names = [name for name, own in columns if own and len(set(map(plain, own))) < len(own)]
    message = (
        f"Some levels of {listed(names)} differ only in case, spacing or a full stop. They count "
        "as different; if they are not, give them one name under cohort.levels."
    )
    return [Finding("similar levels", message)] if names else []
