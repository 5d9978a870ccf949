"""Write the model file."""

from typing import Any

from rarestack.model.model import Model
from rarestack.model.provenance import provenance
from rarestack.settings.sections import Data, Report
from stages import store


def run(data: Data, report: Report, **others: Any) -> None:
    (schema, rules), stack = store.load("cohort/rules.joblib"), store.load("stack/stack.joblib")
    settings = store.load("recipe.json") | {"data": data, **others}
    model = Model(
        schema.keeping(stack.columns.names),
        rules,
        stack,
        threshold=store.load("thresholds.json")["stack"],
        title=report.title,
        names=store.load("ingest/names.json") | report.names,
        is_simulated=data.source == "simulated",
        provenance=provenance(settings, store.load("split/train_outcomes.parquet")["event"]),
    )
    model.save(store.DATA / "model.zip")
