"""`rarestack compare`: whether a change between revisions means anything."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rarestack.core.errors import UserError
from rarestack.evaluation.comparison import Comparison, compare, shared_evidence
from rarestack.report.headline import span
from rarestack.report.names import METRICS
from rarestack.study.revisions import WORKSPACE, Revision, open_revision

_EVIDENCE = {
    "validation": "the validation rows",
    "cross_validation": "cross-validation over all rows",
    "sites": "each site held out in turn",
}


@dataclass(frozen=True)
class Ranking:
    first: Revision
    # Each later revision against the first, from the greatest fall in log loss.
    others: list[tuple[Revision, Comparison]]
    evidence: str


def rank(study: Path, names: list[str]) -> Ranking:
    """With no names, HEAD and the workspace; with one, it and the workspace."""
    if not (study / "dvc.yaml").is_file():
        raise UserError(f"{study.resolve()} is not a study. Run this in a study's folder.")
    names = names if len(names) > 1 else [*(names or ["HEAD"]), WORKSPACE]
    first, *later = revisions = [open_revision(study, name) for name in names]
    kind, others = shared_evidence([own.scores for own in revisions]), []
    for own in later:
        try:
            others.append((own, compare(first.scores, own.scores, kind, len(later))))
        except UserError as error:
            raise UserError(f"{own.name} cannot be compared with {first.name}. {error}") from None
    others.sort(key=lambda pair: pair[1].table.loc["log_loss", "difference"])
    return Ranking(first, others, kind)


def as_text(ranking: Ranking) -> str:
    first, count = ranking.first, len(ranking.others)
    lines = [f"Against {first.name}, on {_EVIDENCE[ranking.evidence]}."]
    if count > 1:
        lines.append(f"Best first. The intervals are widened to hold for all {count} at once.")
    for revision, found in ranking.others:
        lines += ["", revision.name, *_changes(first.settings, revision.settings), *found.notes]
        lines.append(f"{'':12}{'first':>9}{'this':>9}{'difference':>12}{'95% interval':>22}")
        lines += [
            f"{METRICS[str(metric)]:12}{line['first']:9.4f}{line['second']:9.4f}"
            f"{line['difference']:+12.4f}{span(line, '+.4f'):>22}"
            for metric, line in found.table.iterrows()
        ]
        lines.append(_verdict_sentence(revision.name, first.name, found))
    return "\n".join(lines)


def as_json(ranking: Ranking) -> str:
    """An object for each metric; with several comparisons, such a set for each revision."""
    by_name = {}
    for revision, found in ranking.others:
        by_name[revision.name] = json.loads(found.table.to_json(orient="index"))
        by_name[revision.name]["log_loss"]["verdict"] = found.verdict
    return json.dumps(by_name if len(ranking.others) > 1 else by_name.popitem()[1], indent=2)


def _changes(first: dict[str, Any], second: dict[str, Any]) -> list[str]:
    return [
        f"  {key}: {json.dumps(first.get(key))} -> {json.dumps(second.get(key))}"
        for key in first | second
        if first.get(key) != second.get(key)
    ] or ["  No setting differs."]


def _verdict_sentence(name: str, first: str, found: Comparison) -> str:
    loss = found.table.loc["log_loss"] / found.table.loc["log_loss", "first"]
    size = f"log loss {loss['difference']:+.1%}, interval {span(loss, '+.1%')}"
    if found.verdict == "undecided":
        return f"There is too little evidence to tell {name} from {first} ({size})."
    relation = "from" if found.verdict == "indistinguishable" else "than"
    return f"{name} is {found.verdict} {relation} {first} ({size})."
