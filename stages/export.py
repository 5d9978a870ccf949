"""Write the model file."""

from rarestack.model.model import Model, provenance
from rarestack.settings.sections import Report, Split, Threshold
from stages import store


def run(source: str, split: Split, threshold: Threshold, report: Report) -> None:
    (schema, rules), stack = store.load("cohort/rules.joblib"), store.load("stack/stack.joblib")
    settings = store.load("recipe.json") | {"split": split, "threshold": threshold}
    model = Model(
        schema.keeping(stack.columns.names),
        rules,
        stack,
        threshold=store.load("thresholds.json")["stack"],
        title=report.title,
        names=store.load("ingest/names.json") | report.names,
        is_simulated=source == "simulated",
        provenance=provenance(settings, store.load("split/train_outcomes.parquet")["event"]),
    )
    model.save(store.DATA / "model.zip")
