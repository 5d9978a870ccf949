"""The report's sentences, written from the results and from the settings that were used."""

from dataclasses import dataclass

import pandas as pd

from rarestack.cohort.label import event_definition
from rarestack.decision.rules import describe_rule
from rarestack.encoding.training_set import kept_non_events
from rarestack.report.style import Look, Tables, model_name
from rarestack.settings.sections import Label, Preprocess, RecipeSettings, Split, Threshold


@dataclass(frozen=True)
class Answer:
    question: str
    text: str


def outcome_sentence(label: Label, look: Look) -> str:
    return f"An event is a row whose {look.name(label.column)} {event_definition(label)}."


def unused_findings(unused: dict[str, str]) -> list[str]:
    shown = [f"{name} ({reason})" for name, reason in list(unused.items())[:6]]
    more = f" and {len(unused) - 6} more" if len(unused) > 6 else ""
    return [f"Not used as predictors: {', '.join(shown)}{more}."] if unused else []


def answers(tables: Tables, partition: str) -> list[Answer]:
    """The first screen: how good, how sure, and what the threshold does."""
    models, intervals = tables["models"], tables["intervals"]
    stack = models[(models["model"] == "stack") & (models["partition"] == partition)].iloc[0]
    known = intervals[intervals["model"] == "stack"].set_index("metric")
    roc, pr, recall = known.loc["roc_auc"], known.loc["pr_auc"], known.loc["recall"]
    events, rows = stack["tp"] + stack["fn"], stack[["tp", "fn", "fp", "tn"]].sum()
    quality = (
        f"Given one event and one non-event, it ranks the event higher {roc['value']:.0%} of the "
        f"time (ROC-AUC {roc['value']:.3f}). Its PR-AUC is {pr['value']:.3f}, where guessing "
        f"would score {events / rows:.3f}. "
    )
    if roc["low"] <= 0.5:
        quality = "It is not shown to be better than chance. " + quality
    certainty = (
        f"These figures rest on {events:,} events in {rows:,} rows. With 95% confidence, ROC-AUC "
        f"is {roc['low']:.3f} to {roc['high']:.3f} and PR-AUC {pr['low']:.3f} to {pr['high']:.3f}. "
    )
    found, missed, alarms = (round(1000 * stack[cell] / rows) for cell in ("tp", "fn", "fp"))
    scale = 1000
    while found + missed < 10 and scale < rows:  # events too rare to count in a thousand
        scale *= 10
        found, missed, alarms = (round(scale * stack[cell] / rows) for cell in ("tp", "fn", "fp"))
    action = (
        f"A row is flagged at a risk of {stack['threshold']:.1%} or more. Of every {scale:,} rows "
        f"it flags {found + alarms}: {found} events and {alarms} false alarms. It misses {missed} "
        f"events, so it finds {recall['value']:.0%} of them ({recall['low']:.0%} to "
        f"{recall['high']:.0%})."
    )
    return [
        Answer("How good is the model?", quality + _against_logistic(tables.get("differences"))),
        Answer(
            "How sure are we?", certainty + _calibration_verdict(known.loc["observed_expected"])
        ),
        Answer("What does the threshold mean?", action),
    ]


def _against_logistic(differences: pd.DataFrame | None) -> str:
    if differences is None:
        return ""
    gains = differences[differences["metric"] == "pr_auc"].set_index("model")
    rivals = gains.index.intersection(["logistic", "balanced_logistic"])
    if rivals.empty:
        return ""
    gain = gains.loc[gains.loc[rivals, "value"].idxmin()]
    size = f"PR-AUC {gain['value']:+.3f}, 95% interval {gain['low']:+.3f} to {gain['high']:+.3f}"
    if gain["low"] > 0:
        return f"It beats logistic regression ({size})."
    if gain["high"] < 0:
        return f"It is worse than logistic regression ({size})."
    return f"On this evidence it is no better than logistic regression ({size})."


def _calibration_verdict(ratio: pd.Series) -> str:
    if ratio["low"] <= 1 <= ratio["high"]:
        return "On average, its risks match the observed rate."
    direction = "low" if ratio["value"] > 1 else "high"
    return (
        f"Its risks run {direction}: there were {ratio['value']:.2f} events for each one predicted."
    )


def methods(
    recipe: RecipeSettings,
    rounds: dict[str, int | None],
    label: Label,
    split: Split,
    rule: Threshold,
    train: pd.DataFrame,
    resamples: int,
) -> list[str]:
    """`train` holds the training rows' outcomes."""
    training, stack, has_groups = recipe.training, recipe.stack, "group" in train
    thinned = kept_non_events(train["event"].to_numpy(), training.most_rows)
    shares = "/".join(
        f"{100 * s:.3g}" for s in (1 - split.validation - split.test, split.validation, split.test)
    )
    how = f"{shares} at random (seed {split.seed}), stratified by outcome"
    if split.column:
        how = f"as given in the column {split.column}"
    elif split.time:
        how = f"about {shares}, forward in {split.time}"
    elif label.by and not has_groups:
        how += f" and {label.by}"
    learners = "; ".join(
        f"{model_name(name)} ({', '.join(f'{k} {v}' for k, v in recipe.learners[name].items())})"
        for name in stack.learners
    )
    stops = ", ".join(f"{model_name(name)} at round {n}" for name, n in rounds.items() if n)
    folds = "forward folds, whose first block was not scored" if split.time else "stratified folds"
    meta = {
        "weights": "A logistic regression with non-negative weights, shrunk toward equal,",
        "elastic_net": "An elastic-net logistic regression",
        "network": "A neural network",
    }[stack.meta]
    calibration = {
        "platt": "Platt scaling was fitted on its cross-fitted scores.",
        "isotonic": "Isotonic regression was fitted on its cross-fitted scores.",
        "none": "Its scores were not calibrated further.",
    }[recipe.calibration.method]
    fitting = [
        f"The learners were: {learners}.",
        f"They were fitted on {training.folds} shared {folds} (seed {recipe.seed}).",
        f"Early stopping, at one point pooled over the folds, ended {stops}." if stops else "",
        "Each was then refitted on all training rows."
        if training.refit or split.time
        else "Each learner's fold models were averaged.",
        "They learnt graded labels, which rise through the limit with the measurement's rank."
        * (training.graded_labels and label.is_measured and recipe.preprocess.resampling == "none"),
        f"They saw every event and a weighted sample of {thinned:,} non-events."
        * bool(thinned < (train["event"] == 0).sum()),
        "Classes were weighted to equal totals." * training.class_weights,
        *_preprocessing(recipe.preprocess),
    ]
    return [
        f"Rows were split into training, validation and test {how}."
        + " Rows sharing an id or group stayed in one partition and one fold." * has_groups,
        " ".join(filter(None, fitting)),
        f"{meta} combined their out-of-fold scores, using: {', '.join(stack.features)}. "
        f"{calibration} "
        f"Only training outcomes informed these steps. The threshold was chosen on the validation "
        f"rows to {describe_rule(rule)}; each baseline got its own by the same rule.",
        interval_method(has_groups, resamples),
        "Attributions use TreeSHAP for trees, exact values for linear models and integrated "
        "gradients for networks, carried through the meta-learner and calibrator by rescaling. "
        "They sum to the model's log-odds and approximate Shapley values. They describe the "
        "model, not causes.",
    ]


def interval_method(has_groups: bool, resamples: int) -> str:
    return (
        f"Intervals are 95% percentile intervals from {resamples:,} bootstrap resamples of the "
        f"evaluated {'groups' if has_groups else 'rows'}, shared by all models; the calibration "
        "slope and intercept have sandwich intervals. They hold the fitted model fixed, so they "
        "leave out the variation that retraining would add. PR-AUC is average precision."
    )


def _preprocessing(settings: Preprocess) -> list[str]:
    if settings.is_off:
        return []
    steps = [
        f"{'mean' if settings.impute == 'mean' else 'median'} imputation",
        "an Unknown level" if settings.unknown_level else "mode imputation",
        "one-hot encoding",
        "standardisation",
        settings.correlation_limit
        and f"a correlation filter at |r| > {settings.correlation_limit}",
        settings.top_k and f"the top {settings.top_k} inputs by ANOVA F",
        settings.resampling != "none"
        and f"{settings.resampling} resampling of the fitted rows only",
    ]
    return [f"Inside each fold came {', '.join(str(step) for step in steps if step)}."]
