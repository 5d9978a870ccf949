"""The textbook encoding that both papers use: impute, one-hot, standardise."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rarestack.core.arrays import Array
from rarestack.encoding.columns import Columns
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.levels import fit_indicators
from rarestack.encoding.rows import Rows
from rarestack.encoding.transforms import Impute, Indicators, Select, Standardise

MOST_LEVELS = 100


@dataclass(frozen=True)
class StandardInputs:
    impute: Impute
    numbers: Select
    indicators: Indicators
    scale: Standardise

    @classmethod
    def fit(
        cls,
        rows: Rows,
        impute: str = "median",
        unknown_level: bool = False,
        scale_flags: bool = False,
    ) -> Self:
        """Two-valued inputs keep a range of 1 unless `scale_flags`: scaled, rare ones dominate."""
        is_categorical = rows.columns.is_categorical
        imputer = _fit_imputer(rows, "mean" if impute == "mean" else "median", unknown_level)
        filled = imputer.apply(rows.X)
        numbers = Select(np.flatnonzero(~is_categorical))
        indicators = fit_indicators(filled, np.flatnonzero(is_categorical), 1, MOST_LEVELS)
        inputs = Encoder([[numbers, indicators]]).encode(filled).astype(float)
        mean, deviation = inputs.mean(axis=0), inputs.std(axis=0)
        if not scale_flags:
            low, high = inputs.min(axis=0), inputs.max(axis=0)
            is_flag = ((inputs == low) | (inputs == high)).all(axis=0)
            deviation = np.where(is_flag, high - low, deviation)
        deviation = np.where(deviation > 0, deviation, 1).astype(np.float32)
        scale = Standardise(np.arange(len(mean)), mean.astype(np.float32), deviation)
        return cls(imputer, numbers, indicators, scale)

    @property
    def encoder(self) -> Encoder:
        return Encoder([[self.impute], [self.numbers, self.indicators], [self.scale]])

    @property
    def sources(self) -> Array:
        """The column behind each input."""
        return np.concatenate([self.numbers.columns, self.indicators.columns])[self.scale.columns]

    def keeping(self, places: Array) -> Self:
        kept = self.scale.columns[places], self.scale.mean[places], self.scale.deviation[places]
        return replace(self, scale=Standardise(*kept))

    def names(self, columns: Columns) -> list[str]:
        names = [columns.names[column] for column in self.numbers.columns]
        for column, code in zip(self.indicators.columns, self.indicators.codes, strict=True):
            levels = [*(columns.levels[column] or []), "Unknown"]
            names.append(f"{columns.names[column]}_{levels[int(code)]}")
        return [names[place] for place in self.scale.columns]


def standard_inputs(rows: Rows) -> tuple[Encoder, Array]:
    encoder = StandardInputs.fit(rows).encoder
    return encoder, encoder.encode(rows.X)


def _fit_imputer(rows: Rows, numeric_strategy: str, unknown_level: bool) -> Impute:
    from sklearn.impute import SimpleImputer

    is_categorical, missing_codes = rows.columns.is_categorical, rows.columns.missing_codes
    gappy = np.where(rows.columns.is_missing(rows.X), np.nan, rows.X.astype(float))
    fill = missing_codes.copy()  # a gap that is left as it is becomes the level Unknown
    strategies = {numeric_strategy: ~is_categorical}
    if not unknown_level:
        strategies["most_frequent"] = is_categorical
    for strategy, chosen in strategies.items():
        if chosen.any():
            imputer = SimpleImputer(strategy=strategy, keep_empty_features=True)
            fill[chosen] = imputer.fit(gappy[:, chosen]).statistics_
    return Impute(np.arange(len(fill)), missing_codes, fill)
