"""From a request's JSON to its scores, by the way that `rarestack predict` takes."""

from functools import cache
from typing import Annotated, Any

import pandas as pd
from pydantic import Field, StrictBool, StrictInt, StrictStr, TypeAdapter, ValidationError

from rarestack.core.errors import UserError, listed
from rarestack.core.remedies import speaking_of
from rarestack.model.model import Model
from rarestack.model.predict import REASONS, Request, Tally, score_tables
from rarestack.sources.table import Table, loose_name
from rarestack.sources.workbook import typed_column

MOST_ROWS, MOST_EXPLAINED_ROWS = 20_000, 500

_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_Whole = Annotated[StrictInt, Field(gt=-(2**63), lt=2**63)]
_ROWS = TypeAdapter(list[dict[str, StrictBool | _Whole | _Number | StrictStr | None]])


def score_json(model: Model, body: bytes, request: Request) -> list[dict[str, Any]]:
    rows, tally = _parse(body), Tally()
    most = MOST_EXPLAINED_ROWS if request.explain else MOST_ROWS
    if len(rows) > most:
        raise UserError(f"The request has {len(rows):,} rows; the limit for it is {most:,}.")
    if not rows:
        return []
    with speaking_of("keywords"):
        (scores,) = score_tables(model, [_table(model, rows)], request, tally)
    return [_answer(line, tally.notices) for line in scores.to_dict("records")]


def _parse(body: bytes) -> list[dict[str, Any]]:
    try:
        return _ROWS.validate_json(body)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        if fault["type"] == "json_invalid":
            raise UserError(f"{fault['msg']}.") from None
        if len(fault["loc"]) < 2:
            raise UserError("The body must be a JSON list of rows, each an object.") from None
        row, name = fault["loc"][:2]
        raise UserError(
            f"{name!r} in row {int(row) + 1} must be a finite number, text, true, false or null."
        ) from None


def _table(model: Model, rows: list[dict[str, Any]]) -> Table:
    """A predictor must be named in every row: a misspelt one would else be scored as blank."""
    loose = cache(loose_name)
    rows = [{loose(key): value for key, value in reversed(row.items())} for row in rows]
    needed = {loose_name(column.name): column.name for column in model.schema.columns}
    for number, row in enumerate(rows, 1):
        if absent := [name for key, name in needed.items() if key not in row]:
            raise UserError(f"Row {number} lacks {listed(absent)}. Send null for an unknown value.")
    optional = [model.cohort.id, *(rule.column.name for rule in model.cohort.eligible)]
    names = {loose_name(name): name for name in optional if name and loose_name(name) in rows[0]}
    cells = {
        name: typed_column(["" if row.get(key) is None else row[key] for row in rows])
        for key, name in (names | needed).items()
    }
    return Table(pd.DataFrame(cells), "the request")


def _answer(line: dict[Any, Any], notices: list[str]) -> dict[str, Any]:
    reasons = [
        {"column": line.pop(f"reason_{rank}"), "effect": line.pop(f"effect_{rank}")}
        for rank in range(1, REASONS + 1)
        if f"reason_{rank}" in line
    ]
    answer = {key: None if pd.isna(value) else value for key, value in line.items()}
    answer |= {"zone": answer.get("zone"), "notices": notices}
    return answer | {"reasons": reasons} if reasons else answer
