"""What `rarestack init` learns from the user's table, as settings to write into params.yaml."""

from pathlib import Path
from typing import Any

from rarestack.cohort.build import BuiltCohort, build_cohort
from rarestack.cohort.folds import cut_folds
from rarestack.cohort.label import event_definition
from rarestack.cohort.predictors import likely_id
from rarestack.cohort.screening import outcome_copies
from rarestack.cohort.split import split_rows
from rarestack.diagnostics.audit import ENOUGH_EVENTS
from rarestack.schema.cells import Cells
from rarestack.settings.sections import Settings
from rarestack.sources.table import read_table

MOST_SUBGROUPS = 3
MOST_SUBGROUP_LEVELS = 6
LEAST_EVENTS_TO_CROSS_VALIDATE = 40


def infer_settings(settings: Settings) -> tuple[dict[str, Any], list[str]]:
    """An overlay, and what to tell the user. Refuses now what the first stages would refuse."""
    table, split = read_table(Path(settings.data.path), settings.data.reading), settings.split
    cells = Cells(table, settings.data.reading)
    taken = [settings.label.column, split.group, split.time, split.column]
    free = table.frame.drop(columns=[cells.spelling(name) for name in taken if name])
    cohort = settings.cohort.model_copy(update={"id": settings.cohort.id or likely_id(free)})
    built = build_cohort(cells, cohort, settings.label, split.roles)
    train = built.dataset.take(split_rows(built.dataset, built.strata, split)["train"])
    cut_folds(train.event, train.group, train.time, settings.training.folds, settings.seed)
    copies = outcome_copies(train)
    schema = built.schema.keeping([name for name in built.schema.predictors if name not in copies])
    label, events = built.rules.label, int(built.dataset.event.sum())
    categorical = [column.name for column in schema.columns if column.is_categorical]
    overlay: dict[str, Any] = {
        "cohort": {
            "id": built.rules.id,
            "predictors": schema.predictors,
            "categorical": categorical,
            "subgroups": cohort.subgroups or _subgroups(built, categorical),
        },
        "label": {"column": built.rules.outcome.name, "positive": label.positive},
    }
    said = [
        f"{len(built.dataset):,} rows, {events:,} events: "
        f"{label.column} {event_definition(label)}.",
        f"{len(schema.predictors):,} predictors, {len(categorical):,} categorical.",
        *([f"{built.rules.id} is the id."] if built.rules.id else []),
        *(
            f"{name} is not used: it is {why}."
            for name, why in (built.record.unused | copies).items()
        ),
        *built.record.notes,
    ]
    is_small = LEAST_EVENTS_TO_CROSS_VALIDATE <= events < ENOUGH_EVENTS / split.test
    is_simple = train.group is None and train.time is None
    if is_small and is_simple and not settings.cross_validation.resampling:
        overlay["cross_validation"] = {"resampling": ["none"]}
        said.append("Events are few, so cross-validation is switched on.")
    return overlay, said


def _subgroups(built: BuiltCohort, categorical: list[str]) -> list[str]:
    few = [
        name
        for name in categorical
        if built.dataset.predictors[name].nunique() <= MOST_SUBGROUP_LEVELS
    ]
    return few[:MOST_SUBGROUPS]
