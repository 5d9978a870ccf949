"""Another file that holds the outcome, cleaned and labelled by a model's own rules."""

from dataclasses import dataclass
from pathlib import Path

from rarestack.cohort.dataset import Dataset
from rarestack.cohort.groups import groups_of, id_values, site_names
from rarestack.core.arrays import Array
from rarestack.model.model import Model
from rarestack.schema.cells import Cells
from rarestack.settings.sections import Reading
from rarestack.sources.table import read_table


@dataclass(frozen=True)
class LabelledFile:
    # The eligible rows' outcomes. Their predictors are in `X`.
    dataset: Dataset
    X: Array
    rows_read: int
    exclusions: list[tuple[str, int]]
    # What reading repaired, and what the guards found.
    notes: list[str]
    notices: list[str]


def read_labelled(
    model: Model, source: Path, reading: Reading, allow_out_of_range: bool
) -> LabelledFile:
    cells, guards, rules = Cells(read_table(source, reading), reading), model.guards(), model.cohort
    outcome, exclusions = rules.apply(cells, {})
    rows = outcome.table.index
    _, X = model.clean(cells, guards, rows)
    if not allow_out_of_range:
        guards.check_units()
    notes = [*outcome.notes, *cells.table.remarks, *cells.notes(cells.table.frame.columns)]
    ids = id_values(cells, rules.id, rules.person, rules.group)
    ties = {role: own[rows] for role, own in ids.items()}
    person = groups_of([own for role, own in ties.items() if role != "group"], rows.to_numpy())
    group = groups_of(list(ties.values()), rows.to_numpy())
    outcomes = outcome.table.reset_index(drop=True).join(rules.extras(cells, rows, person))
    for name, numbers in {"person": person, "group": group}.items():
        if numbers is not None:
            outcomes[name] = numbers
    if "group" in ties and group is not None:
        outcomes["site"] = site_names(ties["group"].reset_index(drop=True), group, person)
    notices = guards.notices()
    if rules.weight and "weight" not in outcomes:
        notices.append(f"The file has no {rules.weight.name}, so each row counts once.")
    if rules.design and "psu" not in outcomes:
        needed = " and ".join(rules.design.columns)
        notices.append(f"Without {needed}, the intervals ignore the survey's design.")
    return LabelledFile(Dataset(outcomes[[]], outcomes), X, len(cells), exclusions, notes, notices)
