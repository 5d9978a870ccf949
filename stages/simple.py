"""Fit the simple model on the model file's rows, and write it out in full."""

from rarestack.baselines import logistic
from rarestack.encoding.training_set import training_set
from rarestack.explanation.equation import equation_table
from rarestack.explanation.odds_ratios import odds_ratio_tables
from rarestack.recipe.simple import simple_stack
from rarestack.settings.sections import Export, Training
from stages import store


def run(seed: int, training: Training, export: Export, baselines: list[str]) -> None:
    tables, exported = {}, None
    if logistic.NAME in baselines:
        dataset = store.load_exported_rows(export.rows)
        data = training_set(dataset, training, seed)
        model = logistic.SimpleModel.fit(data.rows, seed)
        tables = odds_ratio_tables(model, data.rows, dataset.take(data.places))
        tables["equation"] = equation_table(model, data.rows)
        exported = simple_stack(model, data, seed) if export.model == logistic.NAME else None
    store.save("simple/tables.joblib", tables)
    store.save("simple/stack.joblib", exported)
