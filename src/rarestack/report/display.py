"""Result tables as a reader sees them: named columns, rounded figures, intervals in one cell."""

from typing import Any

import pandas as pd

from rarestack.report.names import METRICS, model_name
from rarestack.report.style import Look, Tables

MOST_ROWS = 60
MOST_COMPARATORS = 3
_SHARES = {"share", "event_rate", "flagged", "missing_before", "missing_now"}
_SHARES |= {"share_of_people", "share_of_events", "share_of_non_events"}
_HEADINGS = METRICS | {
    "column": "Predictor",
    "n": "Count",
    "p": "ROC-AUC p",
    "sd": "SD",
    "q25": "25%",
    "q75": "75%",
    "low": "5th lowest",
    "high": "5th highest",
    "iqr": "IQR",
    "share_of_non_events": "Share of non-events",
    "psi": "Stability index",
    "distinct": "Distinct values",
}
_SHOWN_METRICS = [name for name in METRICS if name not in ("accuracy", "kappa", "threshold")]


def readable(tables: Tables, look: Look) -> Tables:
    shaped = dict(tables)
    headline = tables["headline"]
    shaped["headline"] = _by_model(headline[headline["metric"].isin(_SHOWN_METRICS)])
    for name in {"evidence", "intervals", "verdicts"} & tables.keys():
        del shaped[name]
    if "stability" in tables:
        shaped["stability"] = _with_interval(tables["stability"])
    if "differences" in tables:
        shaped["differences"] = _differences(tables["differences"], tables.get("verdicts"))
    for name in {"subgroups", "sites"} & tables.keys():
        shown = tables[name].loc[:, ~tables[name].columns.str.endswith(("_low", "_high"))]
        shaped[name] = shown.rename(columns={"column": "subgroup"})
    if "cross_validation" in tables:
        summary = tables["cross_validation"]
        cells = summary.assign(
            cell=[f"{m:.3f} ± {s:.3f}" for m, s in zip(summary["mean"], summary["sd"], strict=True)]
        )
        wide = cells.pivot_table("cell", "metric", "resampling", aggfunc="first", sort=False)
        shaped["cross_validation"] = wide.add_prefix("resampling: ").reset_index()
    for name in {"models", "ablations"} & tables.keys():
        shaped[name] = tables[name].drop(columns=["tn", "fp", "fn", "tp"])
    if "ablations" in tables:
        shaped["ablations"] = shaped["ablations"].drop(columns="partition")
    return {name: _formatted(table, look) for name, table in shaped.items()}


def _with_interval(table: pd.DataFrame) -> pd.DataFrame:
    spans = [
        f"{_number(a)} to {_number(b)}" for a, b in zip(table["low"], table["high"], strict=True)
    ]
    return table[["metric", "value"]].assign(**{"Middle 95%": spans})


def _cells(table: pd.DataFrame, form: str) -> pd.DataFrame:
    def cell(line: Any) -> str:
        if pd.isna(line.value):
            return "–"
        span = "" if pd.isna(line.low) else f" ({line.low:{form}} to {line.high:{form}})"
        return f"{line.value:{form}}{span}"

    return table.assign(cell=list(map(cell, table.itertuples())))


def _by_model(headline: pd.DataFrame) -> pd.DataFrame:
    """The stack, beside the comparators that rank best."""
    ranking = headline[headline["metric"] == "roc_auc"].set_index("model")["value"]
    shown = ["stack", *ranking.drop("stack").nlargest(MOST_COMPARATORS).index]
    wide = _cells(headline, ".3f").pivot(index="metric", columns="model", values="cell")
    # A prefix keeps a score named like one of our headings from being formatted as that.
    return wide.loc[_SHOWN_METRICS, shown].add_prefix("model:").reset_index()


def _differences(table: pd.DataFrame, verdicts: pd.DataFrame | None) -> pd.DataFrame:
    wide = _cells(table, "+.3f").pivot_table("cell", "model", "metric", aggfunc="first", sort=False)
    wide = wide[["roc_auc", "pr_auc", "log_loss"]]
    p = table[table["metric"] == "roc_auc"].set_index("model")["p"]
    wide["p"] = p.map(lambda p: "<0.001" if p < 0.001 else f"{p:.3f}", "ignore")
    if verdicts is not None:
        wide.insert(0, "verdict", verdicts.set_index("model")["verdict"])
    return wide.reset_index()


def _heading(name: str) -> str:
    if name.startswith("model:"):
        return model_name(name.removeprefix("model:"))
    return _HEADINGS.get(name, name[0].upper() + name[1:].replace("_", " "))


def _formatted(table: pd.DataFrame, look: Look) -> pd.DataFrame:
    namers = {
        "column": look.name,
        "subgroup": look.name,
        "step": look.say,
        "zone": lambda zone: zone.replace("_", " ").capitalize(),
        "model": model_name,
        "metric": METRICS.__getitem__,
    }
    shown = pd.DataFrame(
        {
            _heading(name): column.astype(object).map(
                namers.get(name, _percent if name in _SHARES else _number)
            )
            for name, column in table.head(MOST_ROWS).items()
        }
    )
    shown.attrs["left_out"] = len(table) - len(shown)
    return shown


def _percent(value: float) -> str:
    return "–" if pd.isna(value) else f"{value:.1%}"


def _number(value: Any) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return "–"
    if isinstance(value, int) or abs(value) >= 1000:
        return f"{value:,.0f}"
    if 0 < abs(value) < 0.01:
        return f"{value:.2g}" if abs(value) < 1e-4 else f"{value:.4f}"
    return f"{value:.3f}" if abs(value) < 10 else f"{value:.1f}"
