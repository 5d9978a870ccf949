"""How many rows a prediction model needs, by Riley and colleagues (2019, 2020)."""

import math

import pandas as pd

from rarestack.cohort.dataset import Dataset

SHRINKAGE = 0.9
OPTIMISM = 0.05
RISK_MARGIN = 0.05
# Their advice where nothing is known: assume this share of the largest possible R-squared.
EXPLAINED = 0.15


def riley_rows(parameters: int, rate: float, r_squared: float | None = None) -> int:
    """For a logistic regression, so for a stack a lower bound. `r_squared` is Cox and Snell's."""
    most = 1 - (rate**rate * (1 - rate) ** (1 - rate)) ** 2
    r_squared = r_squared or EXPLAINED * most
    shrinkages = SHRINKAGE, r_squared / (r_squared + OPTIMISM * most)
    for_slopes = [parameters / ((own - 1) * math.log(1 - r_squared / own)) for own in shrinkages]
    return math.ceil(max(*for_slopes, (1.96 / RISK_MARGIN) ** 2 * rate * (1 - rate)))


def sample_size(cohort: Dataset) -> pd.DataFrame:
    """One line: the rows and events that there are, and those needed."""
    levels = cohort.predictors.select_dtypes(exclude="number").nunique()
    parameters = cohort.predictors.shape[1] - len(levels) + int((levels - 1).clip(lower=1).sum())
    rate = float(cohort.event.mean())
    needed = riley_rows(parameters, rate)
    have = {"rows": len(cohort), "events": cohort.event.sum(), "parameters": parameters}
    return pd.DataFrame([have | {"rows_needed": needed, "events_needed": math.ceil(needed * rate)}])


def sample_size_sentence(table: pd.DataFrame) -> str:
    size = table.iloc[0]
    enough = "which is enough" if size["rows"] >= size["rows_needed"] else "which is too few"
    return (
        f"By Riley's criteria, a sample size of at least {size['rows_needed']:,} rows and "
        f"{size['events_needed']:,} events is needed for {size['parameters']:,} parameters. "
        f"There are {size['rows']:,} and {size['events']:,}, {enough}."
    )
