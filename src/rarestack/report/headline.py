"""The headline in words, which say no more than the intervals allow."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from rarestack.evaluation.verdicts import SAME_WITHIN, UNKNOWN, calibration_verdict
from rarestack.report.names import model_name

Tables = dict[str, pd.DataFrame]

ROWS = {
    "test": "test rows",
    "new": "new rows",
    "cross_validation": "cross-validated",
    "sites": "sites held out",
}
MOST_VERDICTS = 3


@dataclass(frozen=True)
class Answer:
    question: str
    text: str


def of_stack(tables: Tables) -> pd.DataFrame:
    return tables["headline"].query("model == 'stack'").set_index("metric")


def evidence_words(about: pd.Series) -> str:
    times = f"repeated {about['repeats']} times" if about["repeats"] > 1 else "run once"
    return {
        "test": "the test partition",
        "new": "the new rows",
        "cross_validation": f"{about['folds']}-fold cross-validation over all rows, {times}",
        "sites": f"each of {about['folds']} sites held out in turn",
    }[about["evidence"]]


def span(line: pd.Series, form: str = ".3f") -> str:
    return "none" if pd.isna(line["low"]) else f"{line['low']:{form}} to {line['high']:{form}}"


def no_intervals(about: pd.Series) -> str:
    return about["why_no_intervals"] and f"No intervals are given: {about['why_no_intervals']}."


def verdict_sentences(tables: Tables) -> list[str]:
    """Against the strongest few comparators."""
    if "verdicts" not in tables:
        return []
    sentences = []
    for _, line in tables["verdicts"].nsmallest(MOST_VERDICTS, "value").iterrows():
        rival = "logistic regression" if line["model"] == "logistic" else model_name(line["model"])
        size = f"ROC-AUC {line['value']:+.3f}"
        size += "" if pd.isna(line["low"]) else f", 95% interval {span(line, '+.3f')}"
        if line["verdict"] == UNKNOWN:
            lack = "sites" if "sites" in tables["evidence"]["why_no_intervals"].item() else "events"
            sentences.append(f"There are too few {lack} to tell it from {rival} ({size}).")
        else:
            sentences.append(f"It is {line['verdict']} {rival} ({size}).")
    return sentences


def export_sentence(export: dict[str, Any]) -> str:
    counts = f"{export['training_rows']:,} rows and {export['training_events']:,} events"
    flags = f"It flags a row at a probability of {export['threshold']:.4g} or more"
    if export["rows"] == "train":
        return f"The model file was fitted on the training rows: {counts}. {flags}."
    return (
        f"The model file was refitted on all {counts}, so the scores describe its recipe and not "
        f"that one fit. {flags}, chosen on its out-of-fold scores."
    )


def answers(tables: Tables, sample_size: str = "") -> list[Answer]:
    """The first screen: how good, against what, how sure, and what the threshold does."""
    stack, about = of_stack(tables), tables["evidence"].iloc[0]
    roc, pr = stack.loc["roc_auc"], stack.loc["pr_auc"]
    quality = [
        "It is not shown to be better than chance." * bool(roc["low"] <= 0.5),
        f"Given one event and one non-event, it ranks the event higher {roc['value']:.0%} of the "
        f"time (ROC-AUC {roc['value']:.3f}). Its PR-AUC is {pr['value']:.3f}, where guessing "
        f"would score {about['event_rate']:.3f}.",
        *verdict_sentences(tables),
    ]
    certainty = [
        f"These figures rest on {about['events']:,} events in {about['rows']:,} rows.",
        no_intervals(about)
        or f"With 95% confidence, ROC-AUC is {span(roc)} and PR-AUC {span(pr)}.",
        calibration_verdict(stack.loc["observed_expected"]),
        sample_size,
    ]
    return [
        Answer("How good is the model?", " ".join(filter(None, quality))),
        Answer("How sure are we?", " ".join(filter(None, certainty))),
        Answer("What does the threshold mean?", _action(stack, about)),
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
    sure = "" if pd.isna(recall["low"]) else f" ({span(recall, '.0%')})"
    return (
        f"{lead} a risk of {about['threshold']:.1%} or more. Of every {scale:,} rows it flags "
        f"{found + alarms}: {found} events and {alarms} false alarms. It misses {missed} events, "
        f"so it finds {recall['value']:.0%} of them{sure}."
    )


def evidence_method(about: pd.Series) -> str:
    sentences = [f"The headline comes from {evidence_words(about)}."]
    if about["folds"]:
        sentences.append(
            "Every step, threshold included, was refitted each time, and all models shared the "
            "folds. ROC-AUC and the calibration slope compare rows that one fit scored."
        )
        is_by_site = about["evidence"] == "sites"
        sentences.append(
            "PR-AUC ranks rows within their site."
            if is_by_site
            else "Curves show the first repeat."
        )
    sentences.append(
        f"Standard errors, of subgroups too, come from {about['resamples']:,} bootstrap resamples "
        "shared by all models, which keep each person's rows together. Intervals are Student's, "
        "with as many degrees of freedom as independent events: Wilson's for shares, and on the "
        "log scale for losses and ratios."
    )
    if about["groups"] > 1:
        sentences.append(
            "Many groups are resampled whole. Up to 50 are left out one at a time, and the wider "
            "interval is kept, so that it speaks of the average over sites like these."
        )
    sentences.append(
        "The variance is widened, by up to 2.5 times, because each row also trained the other "
        "folds. Differences that follow each fit's threshold get no interval, and "
        "nor does the calibration slope of a model not shown to beat chance."
        if about["folds"]
        else "They hold the fitted model fixed, and leave out what retraining would add."
    )
    sentences.append(
        f"Two models are about the same when their ROC-AUCs differ by at most {SAME_WITHIN} across "
        "the whole interval. PR-AUC is average precision."
    )
    return " ".join(sentences)
