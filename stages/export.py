"""Write the model file."""

from typing import Any

from rarestack.model.archive import provenance, save
from rarestack.model.model import Model
from rarestack.settings.sections import Reading, Report, Stacking
from rarestack.stacking.stack import Stack
from stages import store


def run(
    source: str,
    decimal: str | None,
    day_first: bool | None,
    stack: Stacking,
    report: Report,
    **settings: Any,
) -> None:
    members = [store.load(f"learners/{name}.joblib") for name in stack.learners]
    columns, rules = store.load("folds/columns.joblib"), store.load("cohort/rules.joblib")
    model = Model(
        **dict(rules),
        stack=Stack(columns=columns, members=members, head=store.load("stack/head.joblib")),
        threshold=store.load("thresholds.json")["stack"],
        reference=store.load("folds/reference.joblib"),
        reading=Reading.model_validate({"decimal": decimal, "day_first": day_first}),
        title=report.title,
        names=store.load("names.json") | report.names,
        is_simulated=source == "simulated",
        provenance=provenance({"stack": stack, **settings}, store.load("folds/layout.parquet")),
    )
    save(model, store.DATA / "model.zip")
