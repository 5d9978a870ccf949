"""Turn the partitions into matrices, and cut the folds that every learner shares."""

from rarestack.diagnostics.drift import Reference
from rarestack.encoding.training_set import training_set
from rarestack.settings.sections import Training
from stages import store


def run(seed: int, training: Training) -> None:
    predictors = store.load("split/train.parquet")
    data = training_set(predictors, store.load("split/train_outcomes.parquet"), training, seed)
    store.save("folds/training.joblib", data)
    store.save("folds/layout.parquet", data.layout)
    store.save("folds/columns.joblib", data.columns)
    store.save("folds/reference.joblib", Reference.of(predictors, data.columns, seed))
    for name in ("validation", "test"):
        store.save(f"folds/{name}.joblib", data.columns.matrix(store.load(f"split/{name}.parquet")))
