"""The command line. Each command imports what it needs, so that `--help` is instant."""

from importlib.util import find_spec
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from rarestack.core.errors import UserError, exit_on_refusal
from rarestack.core.progress import show_progress
from rarestack.core.remedies import speaking_of

if TYPE_CHECKING:
    from rarestack.model.model import Model
    from rarestack.settings.sections import Reading

app = typer.Typer(
    help="Find rare events in tables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so the user's rows
)

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="An exported model.zip.")]
Decimal = Annotated[str | None, Option(help='"." or ",": decides numbers such as 1,200.')]
DayFirst = Annotated[
    bool | None, Option("--day-first/--month-first", help="Decides dates such as 01/02/2024.")
]
Encoding = Annotated[str | None, Option(help="Of a text file that is not UTF-8, such as cp1252.")]
Sheet = Annotated[str | None, Option(help="Of a workbook that holds several tables.")]
Missing = Annotated[list[str] | None, Option(help="A value that means no answer. Repeatable.")]
AllowOutOfRange = Annotated[
    bool, Option("--allow-out-of-range", help="Score a column that seems to be in other units.")
]


def _repeatable(meaning: str) -> Any:
    return Option(help=f"{meaning} Repeatable.")


@app.command()
def init(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    preset: Annotated[str | None, Option(help="ast, ast-paper or stroke.")] = None,
    data: Annotated[Path | None, Option(help="A table, or a folder of CDC files.")] = None,
    target: Annotated[str | None, Option(help="The outcome's column.")] = None,
    positive: Annotated[list[str] | None, _repeatable("A value that marks an event.")] = None,
    above: Annotated[float | None, Option(help="An event is a value above this.")] = None,
    below: Annotated[float | None, Option(help="An event is a value below this.")] = None,
    at_least: Annotated[float | None, Option(help="An event is this value or more.")] = None,
    at_most: Annotated[float | None, Option(help="An event is this value or less.")] = None,
    id_column: Annotated[str | None, Option("--id", help="Names each row's subject.")] = None,
    person: Annotated[str | None, Option(help="Names the person, if --id names a visit.")] = None,
    group: Annotated[str | None, Option(help="Rows that share this stay together.")] = None,
    time: Annotated[str | None, Option(help="Train on the earliest, test on the latest.")] = None,
    weight: Annotated[str | None, Option(help="Sampling weights; in NHANES, survey.")] = None,
    strata: Annotated[str | None, Option(help="A survey's strata.")] = None,
    psu: Annotated[str | None, Option(help="A survey's primary sampling units.")] = None,
    subgroup: Annotated[list[str] | None, _repeatable("Give results by this too.")] = None,
    cdc_file: Annotated[list[str] | None, _repeatable("A further NHANES file, as DIQ_J.")] = None,
    existing_score: Annotated[list[str] | None, _repeatable("A score to compare with.")] = None,
    drop: Annotated[list[str] | None, _repeatable("Not a predictor.")] = None,
    keep: Annotated[list[str] | None, _repeatable("A predictor that would be left out.")] = None,
    categorical: Annotated[list[str] | None, _repeatable("Numbers that are codes.")] = None,
    numeric: Annotated[list[str] | None, _repeatable("Numbers that look like codes.")] = None,
    distinct_rows: Annotated[
        bool, Option("--distinct-rows", help="Look-alike rows are different, real people.")
    ] = False,
    missing: Missing = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Start a study, from a preset or from your own table."""
    from rarestack.settings.presets import OPEN_PRESETS
    from rarestack.study.create import create_study

    if preset in (None, *OPEN_PRESETS) and not (data and target):
        raise UserError("Pass --data FILE and --target COLUMN, or a --preset.")
    limits = _given(uln=above, lln=below, at_least=at_least, at_most=at_most)
    columns = _given(drop=drop, intended=keep, categorical=categorical, numeric=numeric)
    columns |= _given(weight=weight, strata=strata, psu=psu)
    columns |= _given(existing_scores=existing_score, subgroups=subgroup)
    sides = {"high " if key in ("uln", "at_least") else "low " for key in limits}
    side = "abnormal " if len(sides) > 1 else "".join(sides)
    choices = {
        "data": _given(path=data and str(data.resolve()), files=cdc_file) | _reading(context),
        "label": _given(column=target, positive=positive)
        | {key: {"default": own} for key, own in limits.items()},
        "cohort": _given(id=id_column, person=person, distinct_rows=distinct_rows or None)
        | columns,
        "split": _given(group=group, time=time),
        "report": _given(
            title=f"Predicting {side}{target}" if preset in (None, *OPEN_PRESETS) else None
        ),
    }
    for line in create_study(folder, preset, choices):
        print(line)
    print(f"Created {folder}. Look over its params.yaml, then: rarestack run {quote(str(folder))}")


@app.command()
def run(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="The study.")] = Path(),
    data: Annotated[Path | None, Option(help="The study's table, if it is elsewhere here.")] = None,
) -> None:
    """Run the stages that have changed, then summarise."""
    from rarestack.study.run import run_study
    from rarestack.study.summary import summary

    with speaking_of("settings"):
        code = run_study(folder, data)
    if code:
        raise typer.Exit(code)
    print("\n" + summary(folder))


@app.command()
def compare(
    revisions: Annotated[
        list[str] | None,
        Argument(metavar="[REV]...", help="Branches, commits, experiments, or `workspace`."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the differences as JSON.")] = False,
) -> None:
    """Say whether revisions of this study really differ from the first. Default: HEAD workspace."""
    from rarestack.study import compare as comparing

    ranking = comparing.rank(Path(), revisions or [])
    print(comparing.as_json(ranking) if as_json else comparing.as_text(ranking))
    if as_json:
        for revision, found in ranking.others:
            typer.echo(f"note: {revision.name}: {' '.join(found.notes)}", err=True)


@app.command()
def predict(
    context: typer.Context,
    model_file: ModelFile,
    file: Annotated[Path, Argument(help="A table, or a folder of Parquet files.")],
    output: Annotated[Path, Option("--output", "-o", help="A .csv, .tsv or .parquet file.")],
    explain: Annotated[bool, Option("--explain", help="Add each row's main reasons.")] = False,
    zones: Annotated[bool, Option("--zones", help="Add rule_out, uncertain or rule_in.")] = False,
    allow_out_of_range: AllowOutOfRange = False,
    missing: Missing = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Score new rows."""
    from rarestack.core.parallel import compute_on
    from rarestack.model.predict import Request, predict_file

    model, reading = _open(model_file, context)
    with compute_on():
        request = Request(reading, explain, allow_out_of_range, zones)
        tally = predict_file(model, file, output, request)
    for notice in tally.notices:
        typer.echo(f"note: {notice}", err=True)
    print(f"Scored {tally.rows:,} rows and flagged {tally.flagged:,}: {output}")


@app.command()
def validate(
    context: typer.Context,
    model_file: ModelFile,
    file: Annotated[Path, Argument(help="A table that includes the outcome.")],
    output: Annotated[Path, Option("--output", "-o", help="A folder for the report.")],
    allow_out_of_range: AllowOutOfRange = False,
    missing: Missing = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Test a model, at its frozen threshold, on another labelled file."""
    from rarestack.study import validate as validation

    model, reading = _open(model_file, context)
    metrics, findings = validation.validate(model, file, output, reading, allow_out_of_range)
    lines = [f"{name:18}{value:.4f}" for name, value in metrics.items()]
    print(*lines, *findings, f"Report: {output / 'report.html'}", sep="\n")


@app.command()
def recalibrate(
    context: typer.Context,
    model_file: ModelFile,
    file: Annotated[Path, Argument(help="The new site's table, with the outcome.")],
    output: Annotated[Path, Option("--output", "-o", help="A new .zip file.")],
    allow_out_of_range: AllowOutOfRange = False,
    missing: Missing = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Write a new model whose risks, threshold and zones suit another site."""
    from rarestack.model.labelled import read_labelled
    from rarestack.study.recalibrate import write_recalibrated

    if output.exists():
        raise UserError(f"{output} exists, and recalibrate overwrites nothing. Name a new file.")
    model, reading = _open(model_file, context)
    rows = read_labelled(model, file, reading, allow_out_of_range)
    for notice in [*rows.notes, *rows.notices]:
        typer.echo(f"note: {notice}", err=True)
    print(*write_recalibrated(model, rows, output), sep="\n")


@app.command()
def serve(
    context: typer.Context,
    model_file: ModelFile,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[str, Option(help="Any but loopback needs RARESTACK_TOKEN.")] = "127.0.0.1",
) -> None:
    """Score rows over HTTP, and show a risk calculator."""
    if not all(map(find_spec, ("fastapi", "uvicorn"))):
        raise UserError("The service needs FastAPI and uvicorn: install rarestack's `serve` extra.")
    from rarestack.service import app as service

    show_progress.set(False)
    service.serve(_open(model_file, context)[0], host, port)


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _reading(context: typer.Context) -> dict[str, Any]:
    """The options that say how to read a table, as far as they were given."""
    from rarestack.settings.sections import Reading

    options = {name: context.params.get(name) for name in Reading.model_fields}
    options["missing"] = list(options["missing"] or []) or None
    return _given(**options)


def _open(model_file: Path, context: typer.Context) -> tuple["Model", "Reading"]:
    from rarestack.model.archive import load
    from rarestack.settings.sections import Reading, parse

    model = load(model_file)
    if model.is_simulated:
        typer.echo("note: this model was trained on simulated data.", err=True)
    return model, parse(Reading, _reading(context))


def main() -> None:
    show_progress.set(True)
    with exit_on_refusal(), speaking_of("flags"):
        app()
