"""Write the model file."""

from typing import Any

from rarestack.decision.zones import Zones, cut_offs
from rarestack.model.fitted_rows import FittedRows
from rarestack.model.model import Comparator, Model
from rarestack.model.provenance import provenance
from rarestack.settings.sections import Data, Export, Report, Threshold
from stages import store


def run(data: Data, report: Report, export: Export, threshold: Threshold, **others: Any) -> None:
    settings = store.load("recipe.json") | others
    settings |= {"data": data, "threshold": threshold, "export": export}
    (schema, rules), thresholds = store.load("cohort/rules.joblib"), store.load("thresholds.json")
    seen = store.load_exported_rows(export.rows)
    fits = ("refit.joblib", "simple/stack.joblib", "stack/stack.joblib")
    fitted = next(filter(None, map(store.load, fits)))
    stack = fitted.stack
    if export.rows == "all":
        cut_off, zones = cut_offs(fitted.out_of_fold, threshold)
    else:
        cut_off, zones = thresholds[export.model], Zones(**store.load("zones.json")[export.model])
    existing = store.load("existing/calibrations.joblib")
    model = Model(
        schema.keeping(stack.columns.names),
        rules,
        stack,
        cut_off,
        title=report.title,
        names=store.load("ingest/names.json") | report.names,
        is_simulated=data.source == "simulated",
        provenance=provenance(settings, seen.event, export.rows),
        fitted_rows=FittedRows.of(stack.columns.matrix(seen.predictors)),
        comparators=[Comparator(name, own, thresholds[name]) for name, own in existing.items()],
        zones=zones,
    )
    model.save(store.DATA / "model.zip")
    about = {key: model.provenance[key] for key in ("training_rows", "training_events")}
    about |= dict(export)
    store.save("export.json", about | {"threshold": cut_off, "zones": vars(zones)})
