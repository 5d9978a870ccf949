"""Choose every model's cut-off on the validation rows."""

from rarestack.decision.rules import choose_threshold
from rarestack.settings.sections import Threshold
from stages import store


def run(threshold: Threshold, baselines: list[str]) -> None:
    event = store.load("split/validation_outcomes.parquet")["event"].to_numpy()
    risks = (
        store.load_risks(baselines).loc["validation"].join(store.load("stack/ablations.parquet"))
    )
    chosen = {name: choose_threshold(event, risks[name].to_numpy(), threshold) for name in risks}
    store.save("thresholds.json", chosen)
