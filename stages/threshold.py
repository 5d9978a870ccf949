"""Choose every model's cut-off on the validation rows."""

from rarestack.decision.rules import choose_threshold
from rarestack.settings.sections import Threshold
from stages import store


def run(threshold: Threshold, baselines: list[str]) -> None:
    rows = store.load_dataset("split/validation")
    risks = (
        store.load_risks(baselines).loc["validation"].join(store.load("stack/ablations.parquet"))
    )
    chosen = {
        name: choose_threshold(rows.event, risks[name].to_numpy(), threshold, rows.weight)
        for name in risks
    }
    store.save("thresholds.json", chosen)
