"""Turn the partitions into matrices, and cut the folds that every learner shares."""

from rarestack.encoding.training_set import training_set
from rarestack.settings.sections import Training
from stages import store


def run(seed: int, training: Training) -> None:
    data = training_set(store.load_dataset("split/train"), training, seed)
    held_out = {
        part: data.rows.columns.matrix(store.load(f"split/{part}.parquet"))
        for part in ("validation", "test")
    }
    store.save("folds/training.joblib", data)
    store.save("folds/held_out.joblib", held_out)
    store.save("folds/unused.json", data.unused)
