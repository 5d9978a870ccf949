"""Older model documents, rewritten in the current format. No other code knows of them."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rarestack.core.errors import UserError
from rarestack.decision.rules import clear_of_rounding
from rarestack.model.format import KIND, as_document
from rarestack.schema.column import Column
from rarestack.schema.indices import INDICES
from rarestack.schema.inference import with_spelling

Document = dict[str, Any]


def from_format_1(old: Document) -> Document:
    """The constants here are those that release 0.1 kept in its code."""
    cleaning, labelling, stack = old["cleaning"], old["labelling"], old["stack"]
    column = partial(_column, model=old)
    schema = _part(
        "schema",
        columns=[column(own) for own in cleaning["columns"]],
        indices=[as_document(INDICES[name]) for name in cleaning["indices"]],
        predictors=cleaning["predictors"],
    )
    cohort = _part(
        "cohort",
        eligible=[
            _part("criterion", column=column(own), bounds=_bounds(bounds))
            for own, bounds in labelling["eligible"]
        ],
        outcome=column(labelling["outcome"]),
        by=labelling["by"] and column(labelling["by"]),
        label=_part("label", **labelling["label"], at_least=None, at_most=None),
        negatives=None,
        id=cleaning["id"],
        person=None,
        group=old["group"],
        subgroups=[_part("subgroup", column=column(own), cuts=[]) for own in old["subgroups"]],
        weight=None,
        design=None,
        existing_scores=[],
    )
    histograms = [_part("histogram", **summary) for summary in old["reference"]["summaries"]]
    stack = _part(
        "stack",
        matrix=_part("matrix", **stack["columns"], largest=1e30),
        reference=_part("reference", **old["reference"], histograms=histograms),
        members=[
            _part("member", name=member["name"], models=[_learner(**m) for m in member["models"]])
            for member in stack["members"]
        ],
        blender=_blender(**stack["head"]),
    )
    kept = {key: old[key] for key in ("title", "names", "provenance")}
    kept |= {
        "threshold": clear_of_rounding(old["threshold"]),
        "fitted_rows": None,
        "comparators": [],
        "zones": None,
    }
    return _part(
        "model", schema=schema, cohort=cohort, stack=stack, simulated=old["is_simulated"], **kept
    )


def _part(kind: str, /, **keys: Any) -> Document:
    return {KIND: kind, **keys}


def _bounds(old: Document) -> Document:
    return _part("bounds", **old, none_of=None)


def _column(old: Document, model: Document) -> Document:
    """What format 2 keeps of a predictor's training values is worked out from its summaries."""
    spelling = {key: model["reading"][key] for key in ("decimal", "day_first")}
    column = Column(
        old["name"], old["kind"], old["missing_codes"], None, old["level_names"], **spelling
    )
    matrix, reference = model["stack"]["columns"], model["reference"]
    if old["name"] in matrix["names"]:
        place = matrix["names"].index(old["name"])
        typical = reference["background"][:, place]
        column = replace(column, gap_share=float(reference["summaries"][place]["shares"][-1]))
        if old["kind"] == "text":
            column = with_spelling(column, pd.Index(matrix["levels"][place], dtype="str"))
        elif not column.is_categorical and np.isfinite(typical).sum() > len(typical) / 2:
            column = replace(column, usual=[float(np.nanmin(typical)), float(np.nanmax(typical))])
    return as_document(column) | {"valid": old["valid"] and _bounds(old["valid"])}


def _blender(
    features: list[str], weights: Document | None, learner: Document, calibrator: Document
) -> Document:
    if weights:
        scorer, encoder = _part("linear", **weights), _part("encoder", steps=[])
        meta = _part("learner", encoder=encoder, scorer=scorer, recentred=False)
    else:
        meta = _learner(None, learner)
    if calibrator["method"] == "none":
        calibrator = {"method": "platt", "slope": 1.0, "intercept": 0.0}
    calibrator = _part(calibrator["method"], **calibrator)
    return _part("blender", features=features, meta_learner=meta, calibrator=calibrator, clip=1e-7)


def _learner(preparation: Document | None, learner: Document) -> Document:
    state = learner["state"]
    steps = [*(_steps(preparation) if preparation else []), *_steps(state["encoder"])]
    encoder, scorer = _part("encoder", steps=steps), _scorer(learner["name"], state)
    return _part("learner", encoder=encoder, scorer=scorer, recentred=bool(preparation))


def _scorer(name: str, state: Document) -> Document:
    if "layers" in state:
        return _part("network", **state["layers"])
    if "coefficients" in state:
        return _part("linear", **state)
    if name == "catboost" and not state["trees"]:
        zeros = np.zeros(len(state["encoder"]["owners"]))
        return _part("linear", coefficients=zeros, intercept=state["start"])
    if name == "catboost":
        return _part("catboost", trees=state["trees"], intercept=state["start"])
    if name == "xgboost":
        _check_xgboost(state["trees"])
        return _part("xgboost", trees=state["trees"])
    floors = {"lightgbm": None, "hist_boosting": None, "random_forest": 1e-3, "extra_trees": 1e-3}
    return _part("lightgbm", trees=state["trees"], vote_floor=floors[name])


def _check_xgboost(trees: bytes) -> None:
    """Format 1 has no self-test. XGBoost 3.1 made the intercept a list, which 3.0 misreads."""
    import xgboost

    if xgboost.__version__.startswith("3.0.") and re.search(rb"(?s)base_scoreSL.{8}\[", trees):
        raise UserError(
            f"XGBoost {xgboost.__version__} would score this model wrongly. Install 3.1 or later."
        )


def _steps(old: Document) -> list[list[Document]]:
    numbers = _part("select", columns=old["numeric"])
    indicators = _part("indicators", **old["indicators"])
    if "fill" in old:
        kept = old["kept"]
        impute = _part("impute", columns=np.arange(len(old["fill"])), **old)
        scale = {"columns": kept, "mean": old["mean"][kept], "deviation": old["deviation"][kept]}
        return [[impute], [numbers, indicators], [_part("standardise", **scale)]]
    risks = [
        _part("lookup", columns=np.array(risk["pair"]), keys=risk["keys"], table=risk["values"])
        for risk in old["risks"]
    ]
    if "squash" not in old:
        return [[numbers, indicators, *risks]]
    widths = [len(old["numeric"]), len(old["flagged"]) + len(indicators["codes"]), 2 * len(risks)]
    at_numbers, at_flags, at_risks = np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1])
    squash = _part("squash", columns=old["numeric"], limit=6, **old["squash"])
    first = [squash, _part("missing_flags", columns=old["flagged"]), indicators, *risks]
    second = [
        _part("select", columns=at_numbers),
        _part("hinges", columns=old["hinged"], knots=old["knots"]),
        _part("select", columns=at_flags),
        _part("squash", columns=at_risks, limit=6, **old["risk_squash"]),
    ]
    return [first, second]
