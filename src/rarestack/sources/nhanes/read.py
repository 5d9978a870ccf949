"""One table of the survey: the default predictors, and any variable that the study names."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from rarestack.core.errors import UserError, suggestion
from rarestack.core.progress import tracked
from rarestack.core.remedies import option
from rarestack.settings.sections import Data
from rarestack.sources.nhanes.answers import level_names, without_refusals
from rarestack.sources.nhanes.bridging import bridged
from rarestack.sources.nhanes.catalogue import (
    are_related,
    catalogue,
    default_predictors,
    latest_name,
    readable_names,
)
from rarestack.sources.nhanes.files import PARTICIPANT, SurveyFile, survey_files
from rarestack.sources.nhanes.weights import pooled_weight
from rarestack.sources.table import Table

CYCLE, WEIGHT = "cycle", "survey"
DESIGN = ["SDMVSTRA", "SDMVPSU"]


@dataclass(frozen=True)
class Question:
    """The variables that a study's settings name."""

    outcome: str = ""
    # Those of the eligibility rules.
    eligibility: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)


def read_nhanes(folder: Path, data: Data, question: Question) -> Table:
    """One row for each participant, of any age, with the first year of their survey `cycle`."""
    files, outcome = survey_files(folder, data.files), question.outcome.upper()
    labels = {name: label for file in files for name, label in file.labels.items()}
    required = _variables([outcome, *question.eligibility], labels)
    is_weighted = WEIGHT in map(str.lower, question.others)
    named = [*required, *_variables(question.others, labels), *(DESIGN if is_weighted else [])]
    usual = default_predictors(data.routine_panel)
    wanted = list(dict.fromkeys([*usual, *named]))
    rows = pd.concat(
        _read_cycle([file for file in files if file.cycle == year], wanted, data.bridge_assays)
        for year in tracked(catalogue()["files"], "Reading NHANES")
    )
    weights: list[str] = []
    if is_weighted:
        rows[WEIGHT], weights = pooled_weight(files, required)
    answers = {name: level_names(rows[name]) for name in wanted}
    return Table(
        rows.reset_index(),
        "NHANES",
        value_labels={name: own for name, own in answers.items() if own},
        readable_names={name: labels.get(name, name) for name in wanted} | readable_names(),
        description=_description(data.bridge_assays, weights),
        on_request=[name for name in (*wanted, WEIGHT) if name not in usual],
        derived_from_outcome=[name for name in wanted if are_related(name, outcome)],
        designs={WEIGHT: DESIGN},
    )


def _variables(names: list[str], known: dict[str, str]) -> list[str]:
    ours = {"", PARTICIPANT, CYCLE.upper(), WEIGHT.upper()}
    variables = [name.upper() for name in names if name.upper() not in ours]
    for name in variables:
        if name not in known:
            raise UserError(
                f"NHANES has no variable {name!r} in the files that are read. "
                f"{suggestion(name, known)} Name further files with {option('data.files')}."
            )
    return variables


def _read_cycle(files: list[SurveyFile], wanted: list[str], bridge_assays: bool) -> pd.DataFrame:
    cycle, columns = files[0].cycle, dict[str, pd.Series]()
    people = files[0].read([]).index
    for file in files:
        if held := [name for name in wanted if name not in columns and file.holds(name)]:
            frame = file.read(held)
            if not frame.index.isin(people).any():
                raise UserError(
                    f"{file.path} holds no participant of the {cycle} cycle. Delete it to "
                    "download it again."
                )
            for name in held:
                values = without_refusals(frame[latest_name(name)])
                columns[name] = bridged(values, name, cycle) if bridge_assays else values
    return pd.DataFrame(columns, people).reindex(columns=wanted).assign(cycle=float(cycle))


def _description(bridge_assays: bool, weights: list[str]) -> str:
    sentences = [
        "The data are from the National Health and Nutrition Examination Survey (NHANES) of the "
        "US National Center for Health Statistics, 1999–2018: ten two-year samples of the "
        "civilian, non-institutionalised population.",
        "Age is top-coded at 85 years through 2005–2006, and at 80 after.",
        "Refusals and answers of “don’t know” count as missing.",
        "Results from different analysers were put on one scale by the survey’s own equations."
        if bridge_assays
        else "Results from different analysers were used as published.",
        f"The sampling weight pools {' and '.join(weights)} over the cycles."
        if weights
        else "The pooled survey weight was not used.",
    ]
    return " ".join(sentences)
