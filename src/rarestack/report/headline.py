"""The headline in words, which say no more than the intervals allow."""

from typing import Any

import pandas as pd

from rarestack.core.arrays import Tables
from rarestack.diagnostics.sample_size import sample_size_sentence
from rarestack.evaluation.verdicts import BETTER, UNKNOWN, calibration_verdict
from rarestack.report.document import Aside, Card, paragraph
from rarestack.report.names import model_phrase
from rarestack.report.numbers import in_text, rounded

ROWS = {
    "test": "test rows",
    "new": "new rows",
    "cross_validation": "cross-validated",
    "sites": "sites held out",
}
MOST_VERDICTS = 3


def about_evidence(tables: Tables) -> pd.Series:
    return tables["evidence"].iloc[0]


def unit_of(about: pd.Series) -> str:
    return "records" if about["has_repeats"] else "participants"


def of_stack(tables: Tables) -> pd.DataFrame:
    return tables["headline"].query("model == 'stack'").set_index("metric")


def evidence_words(about: pd.Series) -> str:
    times = f"repeated {about['repeats']} times" if about["repeats"] > 1 else "run once"
    return {
        "test": "the test partition",
        "new": "the new rows",
        "cross_validation": f"{about['folds']}-fold cross-validation over all the data, {times}",
        "sites": f"each of {about['folds']} sites held out in turn",
    }[about["evidence"]]


def span(line: pd.Series, form: str = ".3f") -> str:
    return "none" if pd.isna(line["low"]) else f"{line['low']:{form}} to {line['high']:{form}}"


def no_intervals(about: pd.Series) -> str:
    return about["why_no_intervals"] and f"No intervals are given: {about['why_no_intervals']}."


def verdict_sentences(tables: Tables, tense: str = "is") -> list[str]:
    """Against the strongest few comparators."""
    if "verdicts" not in tables:
        return []
    sentences, there = [], "There are" if tense == "is" else "There were"
    for _, line in tables["verdicts"].nsmallest(MOST_VERDICTS, "value").iterrows():
        rival = model_phrase(line["model"])
        size = f"difference in ROC-AUC {in_text('roc_auc', line)}".replace(" (", ", ").rstrip(")")
        if line["verdict"] == UNKNOWN:
            lack = "sites" if "sites" in about_evidence(tables)["why_no_intervals"] else "events"
            sentences.append(f"{there} too few {lack} to tell it from {rival} ({size}).")
        else:
            sentences.append(f"It {tense} {line['verdict']} {rival} ({size}).")
    return sentences


def simpler_advice(tables: Tables, exported: str) -> Aside | None:
    verdicts = tables["verdicts"].set_index("model")["verdict"] if "verdicts" in tables else {}
    if exported == "logistic" or verdicts.get("logistic", BETTER) == BETTER:
        return None
    text = "The stack is not shown to be better than the simple model. To export that instead, set"
    return Aside(text, "export.model: logistic")


def zones_sentence(low: float, high: float) -> str:
    below = f"rules out below a risk of {100 * low:.3g}%"
    above = f"rules in above {100 * high:.3g}%"
    return (
        f"The model file {below if low > 0 else 'had too few events to rule anyone out'}, and "
        f"{above if high < 1 else 'had too few non-events to rule anyone in'}."
    )


def export_sentence(export: dict[str, Any]) -> str:
    counts = f"{export['training_rows']:,} rows and {export['training_events']:,} events"
    flags = f"It flags a row at a probability of {export['threshold']:.4g} or more"
    file = "The model file" + " holds the simple model, and" * (export["model"] == "logistic")
    if export["rows"] == "train":
        return f"{file} was fitted on the training rows: {counts}. {flags}."
    return (
        f"{file} was refitted on all {counts}, so the scores describe its recipe and not "
        f"that one fit. {flags}, chosen on its out-of-fold scores."
    )


def verdict(tables: Tables) -> str:
    roc = of_stack(tables).loc["roc_auc"]
    return paragraph(
        f"Given one event and one non-event, the stack ranks the event higher {roc['value']:.0%} "
        "of the time.",
        "It is not shown to be better than chance." * bool(roc["low"] <= 0.5),
        *verdict_sentences(tables),
    )


def cards(tables: Tables) -> list[Card]:
    stack, about = of_stack(tables), about_evidence(tables)
    roc, pr, ratio = (stack.loc[name] for name in ("roc_auc", "pr_auc", "observed_expected"))
    ranking = paragraph(
        no_intervals(about) or f"95% CI {span(roc)}.",
        f"PR-AUC is {in_text('pr_auc', pr)}, where guessing scores {about['event_rate']:.3f}.",
    )
    slope = f"The slope is {in_text('calibration_slope', stack.loc['calibration_slope'])}."
    evidence = f"In {about['rows']:,} rows, from {evidence_words(about)}."
    if "sample_size" in tables:
        evidence += " " + sample_size_sentence(tables["sample_size"])
    return [
        Card("Discrimination", f"ROC-AUC {roc['value']:.3f}", ranking),
        Card(
            "Calibration",
            f"O/E ratio {rounded(ratio['value'], '.2f')}",
            paragraph(calibration_verdict(ratio), slope),
        ),
        Card(
            "At the threshold",
            f"Finds {stack.loc['recall', 'value']:.0%} of events",
            _action(stack, about),
        ),
        Card("Evidence", f"{about['events']:,} events", evidence),
    ]


def _action(stack: pd.DataFrame, about: pd.Series) -> str:
    recall, rate, scale = stack.loc["recall"], about["event_rate"], 1000
    while rate * scale < 10:  # events too rare to count in a thousand
        scale *= 10
    found, missed = (
        round(scale * rate * share) for share in (recall["value"], 1 - recall["value"])
    )
    alarms = round(scale * (1 - rate) * (1 - stack.loc["specificity", "value"]))
    lead = (
        "Each fit chose its own threshold, typically" if about["folds"] else "A row is flagged at"
    )
    return (
        f"{lead} a risk of {about['threshold']:.1%} or more. Of every {scale:,} rows it flags "
        f"{found + alarms}: {found} events and {alarms} false alarms. It misses {missed} events."
    )
