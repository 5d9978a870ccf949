"""A model's columns as a caller sees them: in the calculator's form, and in the OpenAPI schema."""

from dataclasses import dataclass
from typing import Any

from rarestack.core.privacy import is_digest
from rarestack.decision.zones import ZONES
from rarestack.encoding.reference import Histogram
from rarestack.model.model import Model
from rarestack.schema.column import Column
from rarestack.schema.dates import as_date


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    # number, date, time or level.
    kind: str
    levels: list[str]
    # Whether training met other levels, of too few people to be named.
    has_unnamed_levels: bool
    hint: str


def fields_of(model: Model) -> list[Field]:
    met = dict(zip(model.stack.columns.names, model.stack.columns.levels, strict=True))
    histograms = dict(zip(met, model.stack.reference.histograms, strict=True))
    fields = []
    for column in model.schema.columns:
        levels = met.get(column.name) or list(column.level_names.values())
        named = [level for level in levels if not is_digest(level)]
        label = model.names.get(column.name, column.name)
        kind = "level" if column.is_categorical else column.kind
        hint = _hint(column, histograms.get(column.name))
        fields.append(Field(column.name, label, kind, named, named != levels, hint))
    return fields


def _hint(column: Column, histogram: Histogram | None) -> str:
    """From the first decile to the last, and the range that training saw."""
    if not column.usual or column.kind == "time":
        return ""
    spell = as_date if column.kind == "date" else lambda value: f"{round(value, 9) + 0:.5g}"
    unit = {"points": " per cent", "fraction": " as a fraction", None: ""}[column.percent]
    seen = " to ".join(map(spell, column.usual)) + unit
    if histogram is None or len(histogram.marks) < 5:
        return f"Seen {seen}"
    return f"Usually {' to '.join(map(spell, histogram.marks[[0, -1]].tolist()))}; seen {seen}"


def openapi_operation(fields: list[Field]) -> dict[str, Any]:
    def json_list(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
        item = {"type": "object", "properties": properties, "required": required}
        return {"content": {"application/json": {"schema": {"type": "array", "items": item}}}}

    row = {
        field.name: {
            "title": field.label,
            "description": field.hint,
            "type": ["number", "string", "boolean", "null"],
            "examples": field.levels,
        }
        for field in fields
    }
    reason = {"column": {"type": "string"}, "effect": {"type": "number"}}
    score = {
        "probability": {"type": "number"},
        "flag": {"enum": [0, 1]},
        "zone": {"enum": [*ZONES, None]},
        "notices": {"type": "array", "items": {"type": "string"}},
    }
    explained = score | {"reasons": {"type": "array", "items": {"properties": reason}}}
    return {
        "requestBody": {"required": True, **json_list(row, list(row))},
        "responses": {"200": json_list(explained, list(score))},
    }
