"""params.yaml as frozen, typed objects. The defaults and their comments are in defaults.yaml."""

from datetime import date
from itertools import combinations
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from rarestack.core.errors import UserError, suggestion
from rarestack.core.remedies import given_settings, option

FORMAT_VERSION = 1


def _as_text(value: Any) -> Any:
    """YAML reads a bare 1, true or 1900-01-01 as what it spells; as a level's name it is text."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | float):
        return str(int(value) if float(value).is_integer() else value)
    return value


def _as_limits(value: Any) -> Any:
    return {"default": value} if isinstance(value, int | float) else value


def _distinct(names: list[Any]) -> list[Any]:
    if len(set(names)) < len(names):
        raise ValueError("list each name once")
    return names


Text = Annotated[str, BeforeValidator(_as_text)]
Names = Annotated[list[Text], AfterValidator(_distinct)]
Limits = Annotated[dict[Text, float], BeforeValidator(_as_limits), Field(min_length=1)]
Share = Annotated[float, Field(gt=0, lt=1)]
Fraction = Annotated[float, Field(gt=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Folds = Annotated[int, Field(ge=2)]
Decimal = Literal[".", ","]
Resampler = Literal["none", "smote", "smoteenn", "smote_smoteenn", "smote_smoten"]
MetaFeature = Literal["probability", "logit", "entropy", "mean", "range", "differences"]
Rule = Literal["weights", "cost", "budget", "recall"]

_GIVEN = "__pydantic_fields_set__"


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __getstate__(self) -> dict[Any, Any]:
        """A set pickles in another order in each process, which DVC would take for a change."""
        return super().__getstate__() | {_GIVEN: sorted(self.model_fields_set)}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        super().__setstate__(state | {_GIVEN: set(state[_GIVEN])})


class Simulation(Section):
    rows: PositiveInt
    seed: Seed


class Reading(Section):
    """How to read a table file, where the file itself cannot say."""

    decimal: Decimal | None = None
    day_first: bool | None = None
    encoding: str = "utf-8"
    sheet: Text | None = None
    missing: list[Text] = []


class Data(Reading):
    source: Literal["simulated", "nhanes", "table"]
    path: Annotated[str, Field(min_length=1)]
    bridge_assays: bool
    routine_panel: bool
    files: Names
    simulation: Simulation

    @property
    def reading(self) -> Reading:
        return Reading(**self.model_dump(include=set(Reading.model_fields)))


class Bounds(Section):
    min: float | None = None
    max: float | None = None
    above: float | None = None
    below: float | None = None
    one_of: list[Text] | None = None
    none_of: list[Text] | None = None


class Cohort(Section):
    id: Text | None = None
    person: Text | None = None
    distinct_rows: bool = False
    weight: Text | None = None
    strata: Text | None = None
    psu: Text | None = None
    existing_scores: Names = []
    eligible: dict[Text, Bounds] = {}
    predictors: Names | None = None
    drop: Names = []
    categorical: Names = []
    numeric: Names = []
    indices: Names = []
    ranges: dict[Text, Bounds] = {}
    missing_codes: dict[Text, list[Text]] = {}
    levels: dict[Text, dict[Text, Text]] = {}
    subgroups: Names = []
    bands: dict[Text, Annotated[list[float], Field(min_length=1)]] = {}
    intended: Names = []

    @property
    def named_columns(self) -> set[str]:
        """Every column, or index, that any of these settings names."""
        named: set[str] = set()
        for value in dict(self).values():
            if isinstance(value, str | list | dict):
                named.update([value] if isinstance(value, str) else value)
        return named

    @model_validator(mode="after")
    def _strata_hold_units(self) -> Self:
        if self.strata and not self.psu:
            raise ValueError(
                f"strata need {option('cohort.psu')}; if people were drawn singly, name their id"
            )
        return self


class Label(Section):
    column: Text
    by: Text | None = None
    uln: Limits | None = None
    lln: Limits | None = None
    at_least: Limits | None = None
    at_most: Limits | None = None
    positive: Text | Annotated[list[Text], Field(min_length=1)] | None = None

    @property
    def limits(self) -> dict[str, dict[str, float]]:
        """Those that are set, by their key."""
        keys = ("uln", "lln", "at_least", "at_most")
        return {key: getattr(self, key) for key in keys if getattr(self, key)}

    @property
    def is_measured(self) -> bool:
        return bool(self.limits)

    @property
    def positives(self) -> list[str]:
        return [self.positive] if isinstance(self.positive, str) else self.positive or []

    @model_validator(mode="after")
    def _one_definition(self) -> Self:
        given = [*self.limits, *["positive"] * bool(self.positives)]
        for first, second in combinations(given, 2):
            if {first, second} in ({"uln", "at_least"}, {"lln", "at_most"}) or second == "positive":
                first, second = option(f"label.{first}"), option(f"label.{second}")
                raise ValueError(f"give {first} or {second}, not both")
        if self.by is None and {key for own in self.limits.values() for key in own} - {"default"}:
            raise ValueError("limits per level need `by`, the column that holds those levels")
        if self.by is not None and not self.is_measured:
            raise ValueError("`by` picks a limit, so it needs `uln` or `lln`")
        return self


class Roles(Section):
    """The columns that shape the split."""

    group: Text | None = None
    time: Text | None = None
    column: Text | None = None


class Split(Roles):
    seed: Seed
    validation: Share
    test: Share

    @property
    def roles(self) -> Roles:
        return Roles(group=self.group, time=self.time, column=self.column)

    @model_validator(mode="after")
    def _leaves_training_rows(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("`validation` and `test` must add up to less than 1")
        return self


class Training(Section):
    folds: Folds
    refit: bool
    graded_labels: bool
    class_weights: bool
    most_rows: PositiveInt | None


class Preprocess(Section):
    impute: Literal["none", "median", "mean"]
    unknown_level: bool
    correlation_limit: Share | None
    top_k: PositiveInt | None
    resampling: Resampler
    neighbours: PositiveInt

    @property
    def is_off(self) -> bool:
        filters = self.correlation_limit or self.top_k or self.unknown_level
        return self.impute == "none" and self.resampling == "none" and not filters


class Stacking(Section):
    learners: Annotated[Names, Field(min_length=1)]
    features: Annotated[list[MetaFeature], AfterValidator(_distinct), Field(min_length=1)]
    meta: str


class Calibration(Section):
    method: Literal["platt", "isotonic", "none"]


class ObjectiveWeights(Section):
    f1_pos: NonNegativeFloat = 0
    f1_macro: NonNegativeFloat = 0
    balanced_accuracy: NonNegativeFloat = 0

    @model_validator(mode="after")
    def _not_all_zero(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("at least one weight must be above 0")
        return self


class Threshold(Section):
    rule: Rule
    weights: ObjectiveWeights
    cost_ratio: PositiveFloat
    alert_budget: Share
    recall_floor: Share
    confidence: Share
    rule_out: Share
    rule_in: Share


class Evaluation(Section):
    resamples: Annotated[int, Field(ge=100)]


class Headline(Section):
    evidence: Literal["auto", "test", "cross_validation", "sites"]
    folds: Folds
    repeats: PositiveInt | None


class Export(Section):
    rows: Literal["all", "train"]
    model: Literal["stack", "logistic"]


class CrossValidation(Section):
    folds: Folds
    resampling: Annotated[list[Resampler], AfterValidator(_distinct)]


class Explain(Section):
    rows: PositiveInt
    measurement: bool


class Cluster(Section):
    most: Folds


class Report(Section):
    title: Text
    names: dict[Text, Text]


class Compute(Section):
    scheduler: str | None


class RecipeSettings(Section):
    """Every setting that shapes the fitted stack."""

    seed: Seed
    training: Training
    preprocess: Preprocess
    stack: Stacking
    learners: dict[str, dict[str, Any]]
    meta_learners: dict[str, dict[str, Any]]
    calibration: Calibration


class Settings(RecipeSettings):
    format: int
    data: Data
    cohort: Cohort
    label: Label
    split: Split
    threshold: Threshold
    baselines: Annotated[Names, Field(min_length=1)]
    evaluation: Evaluation
    headline: Headline
    export: Export
    cross_validation: CrossValidation
    explain: Explain
    cluster: Cluster
    report: Report
    compute: Compute

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, params: dict[str, Any]) -> dict[str, Any]:
        if params.get("format", FORMAT_VERSION) != FORMAT_VERSION:
            raise ValueError(
                f"its format is {params['format']!r}, and this rarestack reads format "
                f"{FORMAT_VERSION}; upgrade rarestack"
            )
        return params


S = TypeVar("S", bound=BaseModel)


def parse(kind: type[S], params: Any, under: str = "") -> S:
    """Validate settings, or refuse with each faulty key. `under` is their place in the file."""
    try:
        return kind.model_validate(params)
    except ValidationError as error:
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        lines = [_describe(dict(fault), kind, under) for fault in faults]
        heading = f"Invalid settings{given_settings(' in params.yaml')}:"
        raise UserError("\n  ".join([heading, *lines])) from None


def _describe(fault: dict[str, Any], kind: type[BaseModel], under: str) -> str:
    key = ".".join(str(part) for part in (under, *fault["loc"]) if part != "")
    if fault["type"] == "extra_forbidden":
        return f"{key} is not a setting. {suggestion(key.split('.')[-1], _keys(kind, fault))}"
    if fault["type"] == "missing":
        return f"{key} is missing."
    problem = fault["msg"].removeprefix("Value error, ")
    if not key or isinstance(fault["input"], dict):
        return f"{given_settings(key + ' is faulty: ') if key else ''}{problem}."
    return f"{option(key)} is {fault['input']!r}: {problem}."


def _keys(kind: Any, fault: dict[str, Any]) -> list[str]:
    """The settings that may stand where the unknown key does."""
    for part in fault["loc"][:-1]:
        is_model = hasattr(kind, "model_fields")
        kind = kind.model_fields[part].annotation if is_model else kind.__args__[-1]
    return list(kind.model_fields)
