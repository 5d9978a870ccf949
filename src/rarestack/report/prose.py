"""The report's sentences, written from the results and from the settings that were used."""

import pandas as pd

from rarestack.cohort.label import event_definition
from rarestack.decision.rules import describe_rule
from rarestack.encoding.thinning import kept_non_events
from rarestack.report.names import model_name
from rarestack.report.style import Look
from rarestack.settings.sections import Label, Preprocess, RecipeSettings, Split, Threshold


def outcome_sentence(label: Label, look: Look) -> str:
    return f"An event is a row whose {look.name(label.column)} {event_definition(label)}."


def zones_promise(rule: Threshold) -> str:
    return (
        f"The cut-offs aim to rule out at most {100 * rule.rule_out:g}% of events, and to rule in "
        f"at most {100 * rule.rule_in:g}% of non-events, on average. The table has held-out rows. "
    )


def zones_sentence(low: float, high: float) -> str:
    below = f"rules out below a risk of {100 * low:.3g}%"
    above = f"rules in above {100 * high:.3g}%"
    return (
        f"The model file {below if low > 0 else 'had too few events to rule anyone out'}, and "
        f"{above if high < 1 else 'had too few non-events to rule anyone in'}."
    )


def unused_findings(unused: dict[str, str]) -> list[str]:
    shown = [f"{name} ({reason})" for name, reason in list(unused.items())[:6]]
    more = f" and {len(unused) - 6} more" if len(unused) > 6 else ""
    return [f"Not used as predictors: {', '.join(shown)}{more}."] if unused else []


def methods(
    recipe: RecipeSettings,
    rounds: dict[str, int | None],
    label: Label,
    split: Split,
    rule: Threshold,
    train: pd.DataFrame,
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
        "weights": "A logistic regression with non-negative weights, shrunk toward fixed shares,",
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
        f"They saw every event and {thinned:,} non-events, sampled by risk and weighted."
        * bool(thinned < (train["event"] == 0).sum()),
        "Sampling weights were used in fitting, calibration, thresholds, metrics and intervals."
        * ("weight" in train),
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
        "Logistic regression had asinh-scaled numbers with hinges, and heavy-tailed penalties "
        "tuned on the training rows by marginal likelihood. An existing score is ranked as it "
        "is, and calibrated on the training rows where a risk is needed.",
        "Attributions use TreeSHAP for trees, exact values for linear models and integrated "
        "gradients for networks, carried through the meta-learner and calibrator by rescaling. "
        "They sum to the model's log-odds and approximate Shapley values. They describe the "
        "model, not causes.",
    ]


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
