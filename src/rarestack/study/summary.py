"""What `rarestack run` says at the end."""

import json
from pathlib import Path
from typing import Any

import joblib

from rarestack.report import headline
from rarestack.report.names import METRICS

_SHOWN = ("roc_auc", "pr_auc", "f1_pos", "precision", "recall", "log_loss")


def summary(folder: Path) -> str:
    def read(name: str) -> Any:
        return json.loads((folder / f"{name}.json").read_text("utf-8"))

    record, audit = read("data/cohort/record"), read("data/audit/findings")
    cohort, validation, test = (
        read(f"metrics/{name}") for name in ("cohort", "validation", "test")
    )
    tables = joblib.load(folder / "data/evaluation.joblib")
    stack, about = headline.of_stack(tables), tables["evidence"].iloc[0]
    lines = [f"{'':12}{'headline':>9}{'95% interval':>18}{'validation':>12}{'test':>8}"]
    for key in _SHOWN:
        value, span = stack.loc[key, "value"], headline.span(stack.loc[key])
        lines.append(
            f"{METRICS[key]:12}{value:9.3f}{span:>18}{validation[key]:12.3f}{test[key]:8.3f}"
        )
    kind = "SIMULATED rows (no real person)" if cohort.get("simulated") else "rows"
    findings = [*record["findings"], *(finding["message"] for finding in audit)]
    return "\n".join(
        [
            f"{cohort['rows']:,} {kind}, {cohort['events']:,} events",
            f"Headline: {headline.evidence_words(about)}, with {about['events']:,} events.",
            *lines,
            *filter(None, [headline.no_intervals(about)]),
            *headline.verdict_sentences(tables),
            *(f"Audit: {finding}" for finding in findings),
            f"Report: {folder / 'plots/report.html'}",
            f"Model:  {folder / 'data/model.zip'}",
            headline.export_sentence(read("data/export")),
        ]
    )
