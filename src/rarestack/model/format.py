"""Format 2: a model as a document of JSON values, arrays and bytes. See docs/model-format.md.

The file's words are fixed here, and nowhere else. Each kind of part lists its keys in the order
of its class's fields, so classes and fields can be renamed or moved freely.
"""

from dataclasses import fields
from typing import Any

from rarestack.baselines.existing import ScoreCalibration
from rarestack.cohort.rules import CohortRules, Criterion
from rarestack.cohort.subgroups import Subgroup
from rarestack.cohort.survey import SurveyDesign
from rarestack.decision.zones import Zones
from rarestack.encoding import transforms
from rarestack.encoding.columns import Columns
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.reference import Histogram, Reference
from rarestack.model.fitted_rows import FittedRows
from rarestack.model.model import Comparator, Model
from rarestack.schema.column import Column
from rarestack.schema.indices import Egfr, Ratio
from rarestack.schema.schema import Schema
from rarestack.scorers.catboost import CatBoostTrees
from rarestack.scorers.lightgbm import LightGBMTrees
from rarestack.scorers.linear import Linear
from rarestack.scorers.member import FittedLearner, Member
from rarestack.scorers.network import Network
from rarestack.scorers.xgboost import XGBoostTrees
from rarestack.settings.sections import Bounds, Label, Section
from rarestack.stacking.blender import Blender
from rarestack.stacking.calibration import Isotonic, Platt
from rarestack.stacking.stack import Stack

VERSION = 2
KIND = "$kind"

PARTS: dict[str, tuple[Any, str]] = {
    "model": (
        Model,
        "schema cohort stack threshold title names simulated provenance fitted_rows comparators "
        "zones",
    ),
    "zones": (Zones, "low high"),
    "fitted_rows": (FittedRows, "hashes chance"),
    "comparator": (Comparator, "name calibration threshold"),
    "score_calibration": (ScoreCalibration, "fill is_risk slope intercept"),
    "schema": (Schema, "columns indices predictors"),
    "column": (
        Column,
        "name type missing_codes valid level_names decimal day_first percent na_levels "
        "padded_to needs_text gap_share usual plausible",
    ),
    "bounds": (Bounds, "min max above below one_of none_of"),
    "ratio": (Ratio, "name numerators denominators divisor log"),
    "egfr": (Egfr, "name inputs by_sex exponent_above age_base"),
    "cohort": (
        CohortRules,
        "eligible outcome by label negatives id person group subgroups weight design "
        "existing_scores",
    ),
    "subgroup": (Subgroup, "column cuts"),
    "design": (SurveyDesign, "strata psu"),
    "criterion": (Criterion, "column bounds"),
    "label": (Label, "column by uln lln at_least at_most positive"),
    "stack": (Stack, "matrix reference members blender"),
    "matrix": (Columns, "names levels largest"),
    "reference": (Reference, "histograms background"),
    "histogram": (Histogram, "marks shares"),
    "member": (Member, "name models"),
    "learner": (FittedLearner, "encoder scorer recentred"),
    "encoder": (Encoder, "steps"),
    "select": (transforms.Select, "columns"),
    "missing_flags": (transforms.MissingFlags, "columns"),
    "indicators": (transforms.Indicators, "columns codes"),
    "impute": (transforms.Impute, "columns missing_codes fill"),
    "standardise": (transforms.Standardise, "columns mean deviation"),
    "squash": (transforms.Squash, "columns centre width mean deviation limit"),
    "hinges": (transforms.Hinges, "columns knots"),
    "lookup": (transforms.Lookup, "columns keys table"),
    "linear": (Linear, "coefficients intercept"),
    "network": (Network, "parameters activation gated"),
    "lightgbm": (LightGBMTrees, "trees vote_floor"),
    "catboost": (CatBoostTrees, "trees intercept"),
    "xgboost": (XGBoostTrees, "trees"),
    "blender": (Blender, "features meta_learner calibrator clip"),
    "platt": (Platt, "slope intercept"),
    "isotonic": (Isotonic, "scores risks"),
}
_KINDS = {cls: kind for kind, (cls, _) in PARTS.items()}


def as_document(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [as_document(item) for item in value]
    if type(value) not in _KINDS:
        return value
    kind = _KINDS[type(value)]
    return {KIND: kind} | {key: as_document(getattr(value, field)) for key, field in _keys(kind)}


def from_document(value: Any) -> Any:
    if isinstance(value, list):
        return [from_document(item) for item in value]
    if not (isinstance(value, dict) and KIND in value):
        return value
    cls, _ = PARTS[value[KIND]]
    return cls(**{field: from_document(value[key]) for key, field in _keys(value[KIND])})


def _keys(kind: str) -> list[tuple[str, str]]:
    """Each key in the file, with the field that holds it."""
    cls, keys = PARTS[kind]
    names = cls.model_fields if issubclass(cls, Section) else [f.name for f in fields(cls)]
    return list(zip(keys.split(), names, strict=True))
