"""Choose every model's cut-off, and the stack's zones, on the validation rows."""

from rarestack.decision.rules import choose_threshold
from rarestack.decision.zones import Zones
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
    zones = Zones.choose(rows.event, risks["stack"].to_numpy(), threshold, rows.weight)
    store.save("thresholds.json", chosen)
    store.save("zones.json", vars(zones))
