"""What `rarestack init` learns from the user's table, as settings to write into params.yaml."""

import re
from pathlib import Path
from shlex import quote
from typing import Any

import pandas as pd

from rarestack.cohort.build import BuiltCohort, build_cohort
from rarestack.cohort.dataset import Dataset
from rarestack.cohort.evidence import choose_evidence
from rarestack.cohort.folds import cut_folds, fold_structure
from rarestack.cohort.label import event_definition
from rarestack.cohort.screening import outcome_copies
from rarestack.cohort.split import PARTITIONS, SPELLINGS, split_rows
from rarestack.core.errors import UserError
from rarestack.core.remedies import option
from rarestack.diagnostics.resampled import check_not_resampled
from rarestack.diagnostics.sample_size import sample_size, sample_size_sentence
from rarestack.schema.cells import Cells
from rarestack.schema.column import Column
from rarestack.schema.inference import describe_column
from rarestack.schema.values import read_column
from rarestack.settings.sections import Cohort, Settings, Split
from rarestack.sources.source import question_of, read_source
from rarestack.study.ids import person_id, row_id
from rarestack.study.overview import column_overview

MOST_SUBGROUPS = 3
MOST_SUBGROUP_LEVELS = 6
_DEMOGRAPHIC = re.compile(r"(?i)sex|gender|age([ _(]+(years|yrs?)\)?)?|race|ethnicity")
_EVIDENCE = {
    "test": "the test partition",
    "cross_validation": "repeated cross-validation over all rows",
    "sites": "holding out each site in turn",
}


def infer_settings(settings: Settings) -> tuple[dict[str, Any], list[str]]:
    """An overlay, and what to tell the user. Refuses now what the first stages would refuse."""
    reading, split = settings.data.reading, settings.split
    table = read_source(settings.data, Path(settings.data.path), question_of(settings))
    cells = Cells(table, reading)
    columns = {name: _glance(cells, name, settings.cohort) for name in cells.table.frame}
    if not (split.group or split.time) and (given := _partition_column(columns)):
        split = split.model_copy(update={"column": given})
        settings = settings.model_copy(update={"split": split})
    cohort, dates = _with_roles(cells, columns, settings)
    built = build_cohort(cells, cohort, settings.label, split.roles)
    train = built.dataset.take(split_rows(built.dataset, built.strata, split)["train"])
    cut_folds(train.event, *fold_structure(train), settings.training.folds, settings.seed)
    if not cohort.distinct_rows:
        check_not_resampled(train)
    copies = outcome_copies(train)
    schema = built.schema.keeping([name for name in built.schema.predictors if name not in copies])
    categorical = [column.name for column in schema.columns if column.is_categorical]
    decided = cohort.model_dump(include={"id", "person", "drop", "intended"}) | {
        "categorical": list(
            dict.fromkeys([*categorical, *map(cells.spelling, cohort.categorical)])
        ),
        "subgroups": cohort.subgroups or _subgroups(built, categorical),
    }
    overlay = {
        "cohort": decided,
        "split": {"column": split.column},
        "label": built.rules.label.model_dump(include={"column", "positive"}),
    }
    left_out = dict.fromkeys(cohort.drop, "dropped") | dict.fromkeys(dates, "a calendar date")
    unasked = [name for name in table.on_request if name not in schema.predictors]
    roles = dict.fromkeys(unasked, "no predictor") | _roles(cells, built, cohort, split)
    used = Dataset(built.dataset.predictors[schema.predictors], built.dataset.outcomes)
    evidence = choose_evidence(built.dataset, split, settings.headline)
    said = [
        *_counts(built),
        column_overview(columns, roles, left_out | built.record.unused | copies),
        *_advice(built, cohort, dates, has_time=bool(split.time)),
        *built.record.notes,
        *built.record.findings,
        sample_size_sentence(sample_size(used)),
        f"The headline will come from {_EVIDENCE[evidence]}.",
    ]
    return overlay, said


def _counts(built: BuiltCohort) -> list[str]:
    rows, label, exclusions = built.dataset, built.rules.label, built.record.exclusions
    return [
        f"{len(rows):,} rows, {rows.event.sum():,} events: "
        f"{label.column} {event_definition(label)}.",
        *(f"{count:,} rows are excluded: {why}." for why, count in exclusions if count),
    ]


def _roles(cells: Cells, built: BuiltCohort, cohort: Cohort, split: Split) -> dict[str, str]:
    """The role of each column that has one besides predicting."""
    columns = {
        "weight": cohort.weight,
        **(vars(built.rules.design) if built.rules.design else {}),
        "outcome": built.rules.label.column,
        "id": cohort.id,
        "person": cohort.person,
        **dict(split.roles),
    }
    scores = {cells.spelling(name): "existing score" for name in cohort.existing_scores}
    return scores | {cells.spelling(name): role for role, name in columns.items() if name}


def _glance(cells: Cells, name: str, cohort: Cohort) -> tuple[Column, pd.Series]:
    """A column as it would be read. One that cannot be is text here, and refused only if used."""
    column = Column(name, "text")
    try:
        column = describe_column(cells, name, cohort)
        return column, read_column(column, cells)
    except UserError:
        return column, cells.text(name)


def _partition_column(columns: dict[str, tuple[Column, pd.Series]]) -> str | None:
    """One that says train, validation or test in every row."""
    for name, (_, values) in columns.items():
        levels = values.unique()[: len(PARTITIONS) + 1]
        if {SPELLINGS.get(str(level).casefold()) for level in levels} == {0, 1, 2}:
            return name
    return None


def _with_roles(
    cells: Cells, columns: dict[str, tuple[Column, pd.Series]], settings: Settings
) -> tuple[Cohort, list[str]]:
    """The cohort settings with the id and person found and dates dropped; and those dates."""
    cohort = settings.cohort

    def spelt(key: str, *names: str | None) -> list[str]:
        return [cells.spelling(name, option(key)) for name in names if name]

    kept, dropped = spelt("cohort.intended", *cohort.intended), spelt("cohort.drop", *cohort.drop)
    named = spelt("cohort.id", cohort.id) + spelt("cohort.person", cohort.person)
    taken = {*named, *kept, *spelt("label.column", settings.label.column)}
    taken |= {own for key, name in settings.split.roles for own in spelt(f"split.{key}", name)}
    taken |= {
        *spelt("cohort.weight", cohort.weight),
        *spelt("cohort.strata", cohort.strata),
        *spelt("cohort.psu", cohort.psu),
        *spelt("cohort.existing_scores", *cohort.existing_scores),
    }
    dates = [name for name, (column, _) in columns.items() if column.kind == "date"]
    declared = {
        *spelt("cohort.categorical", *cohort.categorical),
        *spelt("cohort.numeric", *cohort.numeric),
    }
    declared |= {name for name in columns if cells.is_declared_categorical(name)}
    values = pd.DataFrame({name: own for name, (_, own) in columns.items()})
    free = [name for name in columns if name not in {*taken, *dates}]
    id_name = spelt("cohort.id", cohort.id)[0] if cohort.id else row_id(values[free])
    person = cohort.person
    if not person and not cohort.distinct_rows:
        person = person_id(values, [name for name in free if name not in {id_name, *declared}])
    if person and not id_name:
        id_name, person = person, None
    unwanted = [name for name in dates if name not in {*taken, *dropped}]
    update = {
        "id": id_name,
        "person": person,
        "drop": [*dropped, *unwanted],
        "intended": [name for name in kept if name not in dates],  # the audit still checks a date
    }
    return cohort.model_copy(update=update), unwanted


def _advice(built: BuiltCohort, cohort: Cohort, dates: list[str], has_time: bool) -> list[str]:
    advice = []
    if (person := built.dataset.person) is not None and not built.record.findings:
        people = f"{person.max() + 1:,} people, by {cohort.person or cohort.id}"
        advice.append(f"The rows are of {people}; each stays in one partition and one fold.")
    if dates and not has_time:
        advice.append(f"To test on the latest rows, pass --time {quote(dates[0])}.")
    if dates or built.record.unused:
        advice.append("To use a column that is left out, pass --keep with its name.")
    return advice


def _subgroups(built: BuiltCohort, categorical: list[str]) -> list[str]:
    """Sex, age and race where they are so named, and then the first short categories."""
    counts = built.dataset.predictors[categorical].nunique()
    demographic = list(filter(_DEMOGRAPHIC.fullmatch, built.schema.predictors))
    short = counts.index[counts <= MOST_SUBGROUP_LEVELS]
    return list(dict.fromkeys([*demographic, *short]))[: max(MOST_SUBGROUPS, len(demographic))]
