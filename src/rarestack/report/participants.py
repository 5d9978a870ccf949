"""The section on who was studied: the flow of rows, and Table 1."""

import pandas as pd

from rarestack.diagnostics.characteristics import OVERALL
from rarestack.report.document import Exhibits, Grid, Section, Series, Table, cite, paragraph
from rarestack.report.headline import about_evidence, unit_of
from rarestack.report.numbers import NONE, decimals_for, rounded

_GROUPS = {OVERALL: "All", "no_event": "No event", "event": "Event", "train": "Training"}


def participants(exhibits: Exhibits, predictors: int) -> Section:
    about, flow = about_evidence(exhibits.tables), exhibits.tables["flow"].set_index("step")
    unit, (rows, events) = unit_of(about), flow.loc["Analysed"]
    diagram = exhibits.figure("flow", f"Flow of {unit} through the study.", "main")
    shown = exhibits.tables["characteristics_by_outcome"]["column"].nunique()
    cut = f"Of the {predictors:,} predictors, those most related to the outcome are shown."
    cut = cut if predictors > shown else ""
    by_outcome = _table_1(exhibits, "outcome", "main", "event against no event", cut)
    series: Series | None = "supplement" if about["evidence"] == "test" else None
    by_partition = _table_1(exhibits, "partition", series, "test against training", cut)
    read = flow.loc["Read", "rows"]
    counted = f"Of {read:,} {unit}, {rows:,} were" if read > rows else f"All {rows:,} {unit} were"
    text = paragraph(
        f"{counted} analysed, and {events:,} of them ({events / rows:.1%}) had the "
        f"event{cite(diagram)}. {by_outcome.label} describes them by outcome"
        + (f", and {by_partition.label} by partition." if series else "."),
        _largest_differences(exhibits),
    )
    return Section("Participants", [text, diagram, by_outcome, by_partition])


def _largest_differences(exhibits: Exhibits) -> str:
    table = exhibits.tables["characteristics_by_partition"]
    if about_evidence(exhibits.tables)["evidence"] != "test" or "smd" not in table:
        return ""
    largest = table.loc[table["group"] == "test", "smd"].abs().max()
    return (
        "The largest standardised difference between the test and training partitions was "
        f"{rounded(largest, '.2f')}."
    )


def _table_1(exhibits: Exhibits, by: str, series: Series | None, compared: str, cut: str) -> Table:
    name, about = f"characteristics_by_{by}", about_evidence(exhibits.tables)
    table = exhibits.tables[name]
    sizes = table.groupby("group", sort=False)["rows"].first()
    groups = [group for group in sizes.index if by == "outcome" or group != OVERALL]
    heads = [
        f"{_GROUPS.get(own, own.capitalize())} (n\u00a0=\u00a0{sizes[own]:,})" for own in groups
    ]
    grid = Grid(["Characteristic", *heads, "SMD", "Missing, n\u00a0(%)"])
    for column, lines in table.groupby("column", sort=False):
        label, overall = exhibits.look.name(str(column)), lines.iloc[0]
        gaps = overall["missing"]
        missing = f"{gaps:,} ({100 * gaps / overall['rows']:.1f})" if gaps else "0"
        levels = lines.groupby("level", sort=False, dropna=False)
        if levels.ngroups > 1:
            grid.add(label, *[""] * (len(groups) + 1), missing)
        for level, own in levels:
            cells = _cells(own.set_index("group"), groups)
            if levels.ngroups > 1:
                grid.add(str(level), *cells, style="indented")
            else:
                grid.add(label if pd.isna(level) else f"{label} = {level}", *cells, missing)
    note = paragraph(
        "Values are median (first to third quartile), or n (% of those with a value).",
        "Counts are unweighted; all else is weighted." * bool(about["is_weighted"]),
        f"SMD, standardised mean difference, {compared}.",
        cut,
    )
    caption = f"Characteristics of the {unit_of(about)}, by {by}."
    return exhibits.table(name, caption, grid, series, note)


def _cells(lines: pd.DataFrame, groups: list[str]) -> list[str]:
    """For each group; and then the last one's standardised difference."""
    lines = lines.reindex(columns=["n", "mean", "sd", "q25", "median", "q75", "smd"])
    quartiles = lines[["median", "q25", "q75"]]
    spread = (
        quartiles.loc[OVERALL, "q75"] - quartiles.loc[OVERALL, "q25"] or lines.loc[OVERALL, "sd"]
    )
    are_whole = not (quartiles.fillna(0) % 1).any(axis=None)
    form = f".{0 if are_whole else decimals_for(spread)}f"

    def cell(line: pd.Series) -> str:
        if pd.notna(line["n"]):
            return f"{line['n']:,.0f} ({100 * line['mean']:.1f})"
        median, low, high = (rounded(line[key], form) for key in quartiles)
        return f"{median} ({low} to {high})" if pd.notna(line["median"]) else NONE

    return [*(cell(lines.loc[own]) for own in groups), rounded(lines.loc[groups[-1], "smd"], ".2f")]
