"""The section that gives the simple model in full."""

import pandas as pd

from rarestack.encoding.levels import MANY_LEVELS
from rarestack.encoding.smooth import MOST_DEVIATIONS
from rarestack.report.document import Exhibits, Grid, Section, Table, cite, paragraph
from rarestack.report.headline import about_evidence, simpler_advice, unit_of
from rarestack.report.numbers import rounded, with_interval

MOST_RATIOS = 60
DECIMALS = 4
_OTHERWISE = {"other": "other", "missing": "missing"}


def simple_model(exhibits: Exhibits, export: dict[str, object]) -> Section:
    if "equation" not in exhibits.tables:
        return Section("The simple model", [])
    ratios = _odds_ratios(exhibits)
    curves = exhibits.figure(
        "odds_curves",
        "Odds ratios against the median, from the logistic regression, for the numeric predictors "
        "of greatest effect. Bands are approximate pointwise 95% intervals.",
        "main",
        is_wide=True,
    )
    equation, unit = _equation(exhibits), unit_of(about_evidence(exhibits.tables))
    text = paragraph(
        f"The logistic regression was fitted on {export['training_rows']:,} {unit} with "
        f"{export['training_events']:,} events.",
        f"Its odds ratios{cite(ratios, curves)} are adjusted for all other predictors, and shrunk "
        "toward 1. They describe the model, and are not causal effects." * bool(ratios),
        f"{equation.label} gives its equation.",
    )
    advice = simpler_advice(exhibits.tables, str(export["model"]))
    return Section("The simple model", [text, advice, ratios, curves, equation])


def _odds_ratios(exhibits: Exhibits) -> Table | None:
    table = exhibits.tables.get("odds_ratios")
    if table is None or table.empty:
        return None
    note = "Most numbers compare their third quartile with their first. Ratios are shrunk, and "
    note += "their approximate intervals come from a weaker penalty, so the two are not centred."
    if len(table) > MOST_RATIOS:
        note += f" The {MOST_RATIOS} furthest from 1 are shown, of {len(table):,}."
        size = table["odds_ratio"].where(table["odds_ratio"] > 1, 1 / table["odds_ratio"])
        table = table.loc[size.nlargest(MOST_RATIOS).index].sort_index()
    grid = Grid(["Predictor", "Comparison", "Odds ratio (95% CI)"], words=2)
    for column, lines in table.groupby("column", sort=False):
        name = exhibits.look.name(str(column))
        for _, line in lines.iterrows():
            ratio = with_interval(line[["odds_ratio", "low", "high"]], ".2f")
            grid.add(name, f"{line['value']} vs {line['reference']}", ratio)
            name = ""
    caption = "Adjusted odds ratios of the logistic regression."
    return exhibits.table("odds_ratios", caption, grid, "main", note)


def _equation(exhibits: Exhibits) -> Table:
    table = exhibits.tables["equation"]
    grid = Grid(["Predictor", "Where its value x is", "Its term is"], words=3)
    grid.add("Intercept", "", _coefficient(table["coefficient"].iloc[0]))
    for column, lines in table.groupby("column", sort=False):
        name = exhibits.look.name(str(column))
        for case, term in _cases(lines):
            grid.add(name, case, term)
            name = ""
    note = paragraph(
        "The risk is 1 / (1 + exp(−L)), where L is the intercept plus one term for each predictor.",
        f"Keep each z between −{MOST_DEVIATIONS} and {MOST_DEVIATIONS}; asinh(u) is "
        "ln(u + √(u² + 1)); (u)₊ is u if positive, and otherwise 0."
        * bool((table["term"] == "line").any()),
        "The equation is incomplete: terms for rare levels, or for pairs of columns with many "
        "levels, could tell of a few people, and are only in the model file."
        * bool((table["term"] == "withheld").any()),
    )
    return exhibits.table(
        "equation", "The logistic regression’s equation.", grid, "supplement", note
    )


def _cases(lines: pd.DataFrame) -> list[tuple[str, str]]:
    by_term = dict(list(lines.groupby("term")))
    cases = []
    if "line" in by_term:
        cases.append(("known", _curve(lines)))
    levels = by_term.get("level", lines[:0])
    if len(levels) > MANY_LEVELS:
        cases.append((f"one of {len(levels):,} levels", "listed in equation.csv"))
    else:
        cases += [(own.level, _coefficient(own.coefficient)) for own in levels.itertuples()]
    rest = {
        case: _coefficient(by_term[term]["coefficient"].item())
        for term, case in _OTHERWISE.items()
        if term in by_term
    }
    if len(set(rest.values())) == 1:
        rest = {", or ".join(rest): rest["missing"]}
    return [*cases, *rest.items()]


def _curve(lines: pd.DataFrame) -> str:
    (_, line), *_ = lines[lines["term"] == "line"].iterrows()
    text = f"{_coefficient(line['coefficient'])} z"
    for bend in lines.dropna(subset="knot").itertuples():
        if round(bend.coefficient, DECIMALS):
            knot = _coefficient(bend.knot)
            hinge = f"z − {knot}" if bend.term == "above" else f"{knot} − z"
            text += f"{_signed(bend.coefficient, f'.{DECIMALS}f')} ({hinge})₊"
    inner = f"asinh((x{_signed(-line['centre'], '.7g')}) / {line['width']:.5g})"
    scaled = f"({inner}{_signed(-line['mean'], f'.{DECIMALS}f')}) / {line['deviation']:.5g}"
    return f"{text}, where z = {scaled}"


def _coefficient(value: float) -> str:
    return rounded(value, f".{DECIMALS}f")


def _signed(value: float, form: str) -> str:
    return f" {'−' if value < 0 else '+'} {abs(value):{form}}"
