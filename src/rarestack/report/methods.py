"""The methods, written from the settings that were used."""

import re
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import pandas as pd

from rarestack.cohort.build import Record
from rarestack.cohort.label import event_phrase
from rarestack.decision.rules import describe_rule
from rarestack.diagnostics.sample_size import EXPLAINED
from rarestack.encoding.thinning import kept_non_events
from rarestack.report.document import Exhibits, Grid, Section, cite, in_words, paragraph
from rarestack.report.evaluation_methods import evaluation_methods
from rarestack.report.headline import about_evidence, unit_of
from rarestack.report.names import model_name, model_phrase
from rarestack.report.style import Look
from rarestack.schema.schema import Schema
from rarestack.settings.sections import Label, Preprocess, RecipeSettings, Split, Threshold

MOST_NAMED = 6
_META_LEARNERS = {
    "weights": "A logistic regression with non-negative weights, shrunk toward fixed shares,",
    "elastic_net": "An elastic-net logistic regression",
    "network": "A neural network",
}
_META_FEATURES = {
    "probability": "probabilities",
    "logit": "log-odds",
    "entropy": "entropies",
    "mean": "mean probability",
    "range": "range of probabilities",
    "differences": "pairwise differences",
}
_CALIBRATION = {
    "platt": "Platt scaling was fitted on its cross-fitted scores.",
    "isotonic": "Isotonic regression was fitted on its cross-fitted scores.",
    "none": "Its scores were not calibrated further.",
}
_RESAMPLERS = {
    "smote": "the synthetic minority oversampling technique (SMOTE)",
    "smote_smoten": "the synthetic minority oversampling technique (SMOTE) for mixed types",
    **dict.fromkeys(
        ["smoteenn", "smote_smoteenn"],
        "the synthetic minority oversampling technique (SMOTE), and edited nearest neighbours",
    ),
}
_SMOOTH, _IMPUTING = {"network", "additive", "splines"}, {"elastic_net", "mlp", "attention"}


@dataclass(frozen=True)
class Plan:
    title: str
    schema: Schema
    label: Label
    split: Split
    recipe: RecipeSettings
    # Where early stopping ended each learner; None if it did not run.
    rounds: dict[str, int | None]
    rule: Threshold
    baselines: list[str]
    # The model file's `model`, `rows`, training counts, `threshold` and `zones`.
    export: dict[str, Any]


def outcome_sentence(label: Label, look: Look) -> str:
    if label.is_measured and (units := look.units(label.column)) and not label.by:
        return f"The event was {event_phrase(label, look.phrase(label.column))} {units}."
    return f"The event was {event_phrase(label, look.name(label.column))}."


def methods(plan: Plan, record: Record, train: pd.DataFrame, exhibits: Exhibits) -> Section:
    """`train` holds the training rows' outcomes."""
    about = about_evidence(exhibits.tables)
    parts = {
        "Data and participants": [_data(record, exhibits)],
        "Outcome and predictors": [_variables(plan, record, exhibits)],
        "Missing data": [_missing_data(plan, exhibits)],
        "Sample size": [_sample_size(exhibits.tables["sample_size"].iloc[0], about)],
        "Partitions": [_partitions(plan, about, has_groups="group" in train)],
        "Model development": _development(plan, train, exhibits),
        "Comparators": [_comparators(plan, exhibits)],
        "Threshold and zones": [_threshold(plan.rule, about)],
        "Evaluation": evaluation_methods(exhibits),
        "Explanation": [
            "SHAP values were computed for each learner, by TreeSHAP, exactly for linear models, "
            "or by integrated gradients, and carried through the meta-learner and calibrator (Chen "
            "et al. 2022). They come from the fit on the training partition, sum to its log-odds, "
            "and approximate Shapley values."
        ],
        "Software": [
            f"The analysis used rarestack {version('rarestack')} in Python. It is reported with "
            "reference to TRIPOD+AI (Collins et al. 2024)."
        ],
    }
    return Section("Methods", [Section(title, own) for title, own in parts.items()])


def _data(record: Record, exhibits: Exhibits) -> str:
    about = about_evidence(exhibits.tables)
    unit = unit_of(about)
    reasons = "; or if ".join(why.replace(" is ", " was ") for why, _ in record.exclusions)
    return paragraph(
        record.source or f"The data were a table of {record.rows_read:,} {unit}.",
        f"{unit.capitalize()} were excluded if {exhibits.look.say(reasons, in_prose=True)}.",
        "A person could have several records." * bool(about["has_repeats"]),
        "Sampling weights were used in fitting, calibration, thresholds, metrics and intervals."
        * bool(about["is_weighted"]),
    )


def _variables(plan: Plan, record: Record, exhibits: Exhibits) -> str:
    look, count = exhibits.look, len(exhibits.tables["associations"])

    def spelt(formula: str) -> str:
        return re.sub(r"\w+", lambda word: look.phrase(word[0]), formula)

    derived = [f"{look.phrase(own.name)} ({spelt(own.formula)})" for own in plan.schema.indices]
    bounded = [look.phrase(own.name) for own in plan.schema.columns if own.valid]
    return paragraph(
        outcome_sentence(plan.label, look),
        f"There were {count:,} candidate predictors (Table 1).",
        f"Those derived from others were {in_words(derived)}." if derived else "",
        f"Implausible values of {in_words(bounded)} counted as missing." if bounded else "",
        unused_sentence(record.unused, look),
        "Before fitting, the training data were checked for predictors that give the outcome away.",
    )


def unused_sentence(unused: dict[str, str], look: Look) -> str:
    shown = [f"{look.name(name)} ({why})" for name, why in list(unused.items())[:MOST_NAMED]]
    more = [f"{len(unused) - MOST_NAMED} more"] if len(unused) > MOST_NAMED else []
    return f"Not used as predictors: {in_words([*shown, *more])}." if unused else ""


def _missing_data(plan: Plan, exhibits: Exhibits) -> str:
    gaps, steps = exhibits.tables.get("missingness"), plan.recipe.preprocess
    if gaps is None:
        return "No predictor had a missing value."
    worst, learners = gaps.iloc[0], set(plan.recipe.stack.learners)
    smooth = [model_phrase(name) for name in sorted(learners & _SMOOTH) if steps.is_off]
    smooth += ["the simple model"] * ("logistic" in plan.baselines)
    imputing = [model_phrase(name) for name in sorted(learners & _IMPUTING)]
    where = f"in {len(gaps):,} predictors, most often in" if len(gaps) > 1 else "only in"
    centre = "mean" if steps.impute == "mean" else "median"
    category = "made a level of its own" if steps.unknown_level else "given the commonest level"
    return paragraph(
        f"Values were missing {where} {exhibits.look.phrase(worst['column'])} "
        f"({worst['share']:.1%}). No one was excluded for that, and multiple imputation was not "
        "used, so that a new case with gaps can be scored.",
        f"For the stack, a missing number was given the training fold’s {centre}, and a missing "
        f"category was {category}." * (not steps.is_off),
        "Trees learnt which way to send a missing value."
        * bool(steps.is_off and learners - _SMOOTH - _IMPUTING),
        f"For {in_words(smooth)}, a missing number was set to the mean and marked by an "
        "indicator, and a missing category was a level of its own."
        if smooth
        else "",
        f"For {in_words(imputing)}, gaps took the training fold’s median or commonest level."
        if imputing and steps.is_off
        else "",
    )


def _sample_size(size: pd.Series, about: pd.Series) -> str:
    is_met = size["rows"] >= size["rows_needed"]
    return (
        f"All eligible data were used. For a logistic regression with {size['parameters']:,} "
        f"parameters, the observed event rate, and a Nagelkerke R² of {EXPLAINED}, the criteria of "
        f"Riley et al. (2020) ask for {size['rows_needed']:,} {unit_of(about)} and "
        f"{size['events_needed']:,} events. The study had {size['rows']:,} and {size['events']:,}, "
        f"and so {'met' if is_met else 'fell short of'} them. For a stack, they are a lower bound. "
        f"The evaluation rested on {about['events']:,} events."
    )


def _partitions(plan: Plan, about: pd.Series, has_groups: bool) -> str:
    split = plan.split
    shares = (1 - split.validation - split.test, split.validation, split.test)
    sizes = ":".join(f"{100 * share:.3g}" for share in shares)
    how = f"{sizes} at random (seed {split.seed}), stratified by outcome"
    if split.column:
        how = f"as given in the column {split.column}"
    elif split.time:
        how = f"about {sizes}, forward in {split.time}"
    elif plan.label.by and not has_groups:
        how += f" and {plan.label.by}"
    final = "all the data" if plan.export["rows"] == "all" else "the training partition"
    return paragraph(
        f"The data were split into training, validation and test partitions {how}.",
        "Models were fitted on the first, thresholds chosen on the second, and performance "
        "measured on the third."
        if about["evidence"] == "test"
        else "The main results rest not on that split, but on holding out every case in turn.",
        "Cases sharing an id or group stayed in one partition and one fold." * has_groups,
        f"The final model was fitted on {final}.",
    )


def _development(plan: Plan, train: pd.DataFrame, exhibits: Exhibits) -> list[Any]:
    recipe, training, stack = plan.recipe, plan.recipe.training, plan.recipe.stack
    grid = Grid(["Part", "Settings"], words=2)
    blocks = {model_name(name): recipe.learners[name] for name in stack.learners}
    for part, block in (blocks | {"Meta-learner": recipe.meta_learners[stack.meta]}).items():
        grid.add(part, "; ".join(f"{key} = {_setting(own)}" for key, own in block.items()))
    note = "Names are those of params.yaml. Where patience is set, rounds is an upper limit."
    table = exhibits.table("settings", "Settings of the stack.", grid, "supplement", note)
    stops = [f"{model_phrase(name)} at round {n}" for name, n in plan.rounds.items() if n]
    kind = (
        "forward folds, whose first block was not scored" if plan.split.time else "stratified folds"
    )
    kept = kept_non_events(train["event"].to_numpy(), training.most_rows)
    is_graded = training.graded_labels and plan.label.is_measured
    fitting = paragraph(
        f"The model was a stacked ensemble (“the stack”) of "
        f"{in_words(list(map(model_phrase, stack.learners)))}, with fixed settings{cite(table)}.",
        f"The learners were fitted on {training.folds} shared {kind} (seed {recipe.seed}).",
        _preprocessing(recipe.preprocess),
        f"Early stopping, at one point pooled over the folds, ended {in_words(stops)} in the "
        "training partition."
        if stops
        else "",
        "Each was then refitted on all its training data."
        if training.refit or plan.split.time
        else "Each learner’s fold models were averaged.",
        "They learnt graded labels, which rise through the limit with the measurement’s rank."
        * (is_graded and recipe.preprocess.resampling == "none"),
        f"They saw every event and {kept:,} non-events, sampled by risk and weighted."
        * bool(kept < (train["event"] == 0).sum()),
    )
    inputs = in_words([_META_FEATURES[name] for name in stack.features])
    combining = paragraph(
        f"{_META_LEARNERS[stack.meta]} combined the learners’ out-of-fold {inputs}.",
        _CALIBRATION[recipe.calibration.method],
        _imbalance(recipe),
    )
    return [fitting, combining, table]


def _setting(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return str(value).lower()


def _preprocessing(settings: Preprocess) -> str:
    if settings.is_off:
        return ""
    steps = ["imputed", "one-hot encoded", "standardised"]
    if settings.correlation_limit:
        steps.append(f"filtered for correlations above {settings.correlation_limit}")
    if settings.top_k:
        steps.append(f"cut to the top {settings.top_k} by ANOVA F")
    return f"Inside each fold, inputs were {in_words(steps)}."


def _imbalance(recipe: RecipeSettings) -> str:
    used = ["class weights"] * recipe.training.class_weights
    used += [_RESAMPLERS[own] for own in [recipe.preprocess.resampling] if own != "none"]
    if not used:
        return "Neither class weights nor resampling was used, since both distort risks."
    return (
        f"Class imbalance was met by {in_words(used)}, in the learners’ training data only. The "
        "meta-learner and calibrator saw real cases, at their real event rate."
    )


def _comparators(plan: Plan, exhibits: Exhibits) -> str:
    models = exhibits.tables["headline"]["model"].unique()
    existing = [name for name in models if name not in ("stack", *plan.baselines)]
    others = [model_phrase(name) for name in plan.baselines if name != "logistic"]
    return paragraph(
        "The stack was compared with a penalised logistic regression (“the simple model”). Each "
        "number entered it through an inverse hyperbolic sine and a linear spline with up to five "
        "knots, and the penalties were tuned on the training data by marginal likelihood."
        * ("logistic" in plan.baselines),
        f"Comparators near their libraries’ default settings were {in_words(others)}."
        if others
        else "",
        f"It was also compared with {in_words(list(map(model_phrase, existing)))}, ranked as "
        "given, and calibrated on the training data where a risk was needed."
        if existing
        else "",
    )


def _threshold(rule: Threshold, about: pd.Series) -> str:
    where = (
        "out-of-fold scores within each fit’s training data"
        if about["folds"]
        else "the validation partition"
    )
    return (
        "Each model gives a probability, and flags a case at or above a threshold. That was chosen "
        f"on {where}, to {describe_rule(rule)}. The same scores set two further cut-offs by "
        f"conformal prediction, aiming to rule out at most {100 * rule.rule_out:g}% of events and "
        f"to rule in at most {100 * rule.rule_in:g}% of non-events."
    )
