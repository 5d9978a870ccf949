"""Result tables as a reader sees them: named columns, rounded figures, intervals in one cell."""

from typing import Any

import pandas as pd

from rarestack.report.style import METRICS, Look, Tables, model_name

MOST_ROWS = 60
_SHARES = {"share", "event_rate", "flagged", "missing_before", "missing_now"}
_HEADINGS = METRICS | {
    "column": "Predictor",
    "n": "Count",
    "sd": "SD",
    "q25": "25%",
    "q75": "75%",
    "low": "5th lowest",
    "high": "5th highest",
    "iqr": "IQR",
    "psi": "Stability index",
    "distinct": "Distinct values",
}
_SHOWN_METRICS = [name for name in METRICS if name not in ("accuracy", "kappa", "threshold")]


def readable(tables: Tables, look: Look) -> Tables:
    shaped = dict(tables)
    intervals = tables["intervals"]
    stack = intervals[intervals["model"] == "stack"].set_index("metric").loc[_SHOWN_METRICS]
    shaped["intervals"] = _with_interval(stack.reset_index())
    if "stability" in tables:
        shaped["stability"] = _with_interval(tables["stability"])
    if "differences" in tables:
        shaped["differences"] = _differences(tables["differences"])
    if "subgroups" in tables:
        shown = tables["subgroups"].drop(columns=["roc_auc_low", "roc_auc_high"], errors="ignore")
        shaped["subgroups"] = shown.rename(columns={"column": "subgroup"})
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
    return table[["metric", "value"]].assign(**{"95% interval": spans})


def _differences(table: pd.DataFrame) -> pd.DataFrame:
    cells = table.assign(
        cell=[f"{r.value:+.3f} ({r.low:+.3f} to {r.high:+.3f})" for r in table.itertuples()]
    )
    wide = cells.pivot_table("cell", "model", "metric", aggfunc="first", sort=False)
    p = (
        table.groupby("model")["delong_p"]
        .first()
        .map(lambda p: "<0.001" if p < 0.001 else f"{p:.3f}")
    )
    return (
        wide[["roc_auc", "pr_auc", "f1_pos", "log_loss"]]
        .assign(**{"DeLong\N{NO-BREAK SPACE}p": p})
        .reset_index()
    )


def _formatted(table: pd.DataFrame, look: Look) -> pd.DataFrame:
    namers = {
        "column": look.name,
        "subgroup": look.name,
        "step": look.say,
        "model": model_name,
        "metric": METRICS.__getitem__,
    }
    shown = pd.DataFrame(
        {
            _HEADINGS.get(name, name[0].upper() + name[1:].replace("_", " ")): column.astype(
                object
            ).map(namers.get(name, _percent if name in _SHARES else _number))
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
