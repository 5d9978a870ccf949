"""Choose every model's cut-off, and the zones of the exportable ones, on the validation rows."""

from rarestack.decision.rules import choose_threshold
from rarestack.decision.zones import Zones
from rarestack.settings.sections import Threshold
from stages import store


def run(threshold: Threshold, baselines: list[str]) -> None:
    rows = store.load_dataset("split/validation")
    risks = store.load_risks(baselines).loc["validation"]
    chosen = {
        name: choose_threshold(rows.event, risks[name].to_numpy(), threshold, rows.weight)
        for name in risks
    }
    zones = {
        name: vars(Zones.choose(rows.event, risk.to_numpy(), threshold, rows.weight))
        for name, risk in risks.filter(["stack", "logistic"]).items()
    }
    store.save("thresholds.json", chosen)
    store.save("zones.json", zones)
