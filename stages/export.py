"""Write the model file."""

from typing import Any

from rarestack.decision.rules import choose_threshold
from rarestack.decision.zones import Zones
from rarestack.model.fitted_rows import FittedRows
from rarestack.model.model import Comparator, Model
from rarestack.model.provenance import provenance
from rarestack.settings.sections import Data, Report
from stages import store


def run(data: Data, report: Report, **others: Any) -> None:
    settings, rows = store.load("recipe.json") | {"data": data, **others}, others["export"].rows
    (schema, rules), thresholds = store.load("cohort/rules.joblib"), store.load("thresholds.json")
    seen = store.load_dataset("cohort/all" if rows == "all" else "split/train")
    if refitted := store.load("refit.joblib"):
        stack, rule, scored = refitted.stack, others["threshold"], refitted.out_of_fold
        event, risk, weight = (scored[name].to_numpy() for name in ("event", "risk", "weight"))
        threshold = choose_threshold(event, risk, rule, weight)
        zones = Zones.choose(event, risk, rule, weight)
    else:
        stack, threshold = store.load("stack/stack.joblib"), thresholds["stack"]
        zones = Zones(**store.load("zones.json"))
    existing = store.load("existing/calibrations.joblib")
    model = Model(
        schema.keeping(stack.columns.names),
        rules,
        stack,
        threshold,
        title=report.title,
        names=store.load("ingest/names.json") | report.names,
        is_simulated=data.source == "simulated",
        provenance=provenance(settings, seen.event, rows),
        fitted_rows=FittedRows.of(stack.columns.matrix(seen.predictors)),
        comparators=[Comparator(name, own, thresholds[name]) for name, own in existing.items()],
        zones=zones,
    )
    model.save(store.DATA / "model.zip")
    about = {key: model.provenance[key] for key in ("rows", "training_rows", "training_events")}
    store.save("export.json", about | {"threshold": threshold, "zones": vars(zones)})
