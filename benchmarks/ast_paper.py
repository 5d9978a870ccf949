"""The AST study on CDC's files, through the command line: the paper's recipe, and our variants.

Usage: python -m benchmarks.ast_paper
"""

import json
import tempfile
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from benchmarks.common import RARESTACK, data_folder, show, timed
from rarestack.settings.params import read_yaml
from rarestack.study.commands import DVC
from rarestack.study.template import dump_yaml, write_into

LAST_CYCLE = {"split": {"time": "cycle", "test": 0.1}}
STUDIES = {
    "ast-paper": ("ast-paper", {}),
    "ast": ("ast", {}),
    "ast with the routine panel": ("ast", {"data": {"routine_panel": True}}),
    "ast, last cycle held out": ("ast", LAST_CYCLE),
}


def run(preset: str, overlay: dict[str, Any]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        study = Path(name)
        timed(*RARESTACK, "init", study, "--preset", preset, "--data", data_folder() / "nhanes")
        params = read_yaml(study / "params.yaml", keep_comments=True)
        # The baselines have no bearing on the stack's own scores.
        write_into(params, overlay | {"baselines": ["logistic"]})
        (study / "params.yaml").write_text(dump_yaml(params))
        timed(*DVC, "repro", "intervals", cwd=study)
        cohort, test = (
            json.loads((study / f"metrics/{n}.json").read_text()) for n in ("cohort", "test")
        )
        intervals = joblib.load(study / "data/evaluation.joblib")["intervals"]
    ratio = intervals.query("model == 'stack' and metric == 'observed_expected'")["value"].item()
    return (
        cohort
        | {m: test[m] for m in ("roc_auc", "pr_auc", "f1_pos", "log_loss")}
        | {"observed_expected": ratio}
    )


if __name__ == "__main__":
    scores = {title: run(preset, overlay) for title, (preset, overlay) in STUDIES.items()}
    table = pd.DataFrame(scores).T.astype({"rows": int, "events": int})
    show("Test scores", table.rename_axis("study").reset_index())
