"""The textbook encoding that both papers use: impute, one-hot, standardise."""

from dataclasses import replace
from typing import Self

import numpy as np

from rarestack.core.stored import Array
from rarestack.encoding.encoder import Encoder, owned_by
from rarestack.encoding.levels import Indicators
from rarestack.learners.contract import Rows

MOST_LEVELS = 100


class StandardInputs(Encoder):
    numeric: Array
    fill: Array
    missing_codes: Array
    indicators: Indicators
    mean: Array
    deviation: Array
    kept: Array

    @classmethod
    def fit(
        cls,
        rows: Rows,
        impute: str = "median",
        unknown_level: bool = False,
        scale_flags: bool = False,
    ) -> Self:
        """Two-valued inputs keep a range of 1 unless `scale_flags`: scaled, rare ones dominate."""
        numeric = np.flatnonzero(rows.sizes == 0)
        missing_codes = np.where(rows.sizes > 0, rows.sizes - 2, np.nan).astype(np.float32)
        fill = np.array(
            [
                _fill(column, size, impute, unknown_level)
                for column, size in zip(rows.X.T, rows.sizes, strict=True)
            ],
            np.float32,
        )
        filled = _filled(rows.X, fill, missing_codes)
        categorical = np.flatnonzero(rows.sizes)
        indicators = Indicators.fit(replace(rows, X=filled), categorical, 1, MOST_LEVELS)
        inputs = np.hstack([filled[:, numeric], indicators.encode(filled)], dtype=float)
        deviation = inputs.std(axis=0)
        if not scale_flags:
            low, high = inputs.min(axis=0), inputs.max(axis=0)
            is_flag = ((inputs == low) | (inputs == high)).all(axis=0)
            deviation = np.where(is_flag, high - low, deviation)
        return cls(
            owners=owned_by(numeric, indicators.columns),
            numeric=numeric,
            fill=fill,
            missing_codes=missing_codes,
            indicators=indicators,
            mean=inputs.mean(axis=0).astype(np.float32),
            deviation=np.where(deviation > 0, deviation, 1).astype(np.float32),
            kept=np.arange(inputs.shape[1]),
        )

    def keeping(self, places: Array) -> Self:
        return self.model_copy(update={"kept": self.kept[places], "owners": self.owners[places]})

    def impute(self, X: Array) -> Array:
        return _filled(X, self.fill, self.missing_codes)

    def encode(self, X: Array) -> Array:
        filled = self.impute(X)
        inputs = np.hstack([filled[:, self.numeric], self.indicators.encode(filled)])
        return ((inputs - self.mean) / self.deviation)[:, self.kept]

    def input_names(self, names: list[str], levels: list[list[str] | None]) -> list[str]:
        indicated = [
            f"{names[column]}_{[*(levels[column] or []), 'Unknown'][int(code)]}"
            for column, code in zip(self.indicators.columns, self.indicators.codes, strict=True)
        ]
        every = [names[column] for column in self.numeric] + indicated
        return [every[place] for place in self.kept]


def _fill(column: Array, size: int, impute: str, unknown_level: bool) -> float:
    if size:
        counts = np.bincount(column.astype(int), minlength=size)[: size - 2]
        return size - 2 if unknown_level or not counts.any() else int(counts.argmax())
    known = column[~np.isnan(column)].astype(float)
    if not len(known):
        return 0
    return float(known.mean() if impute == "mean" else np.median(known))


def _filled(X: Array, fill: Array, missing_codes: Array) -> Array:
    return np.where(np.isnan(X) | (missing_codes == X), fill, X)
