"""What an interval allows one to say, in plain words."""

import pandas as pd

# Differences in ROC-AUC within this are too small to choose a model by.
SAME_WITHIN = 0.03
MATCHING_RATIO = 1.25
BETTER, UNKNOWN = "better than", "too few events to tell"


def verdicts(differences: pd.DataFrame) -> pd.DataFrame:
    """One for each comparator, from the paired difference in ROC-AUC."""
    table = differences[differences["metric"] == "roc_auc"].drop(columns="metric")
    return table.assign(verdict=list(map(_verdict, table["low"], table["high"])))


def _verdict(low: float, high: float) -> str:
    if low > 0:
        return BETTER
    if high < 0:
        return "worse than"
    return "about the same as" if low >= -SAME_WITHIN and high <= SAME_WITHIN else UNKNOWN


def calibration_verdict(ratio: pd.Series) -> str:
    """From observed over expected events."""
    found = f"{ratio['value']:.2f} events for each one predicted"
    if ratio["low"] > 1 or ratio["high"] < 1:
        return f"Its risks run {'low' if ratio['value'] > 1 else 'high'}: there were {found}."
    if ratio["low"] >= 1 / MATCHING_RATIO and ratio["high"] <= MATCHING_RATIO:
        return f"On average its risks are close to the observed rate: {found}."
    return (
        f"There were {found}, but the evidence is too slight to tell whether its risks are right."
    )
