"""How the model was judged, in words."""

import pandas as pd

from rarestack.evaluation.bootstrap import MOST_UNITS
from rarestack.evaluation.verdicts import SAME_WITHIN
from rarestack.report.document import Exhibits, in_words, paragraph
from rarestack.report.headline import about_evidence, evidence_words


def evaluation_methods(exhibits: Exhibits) -> list[str]:
    about = about_evidence(exhibits.tables)
    alike = (
        "Two models were called about the same if the whole interval of their difference in "
        f"ROC-AUC lay within ±{SAME_WITHIN}."
    )
    intervals = paragraph(_intervals(about), alike * ("verdicts" in exhibits.tables))
    return [_measures(about), intervals, _subgroups(exhibits)]


def _measures(about: pd.Series) -> str:
    return paragraph(
        f"Performance was measured on {evidence_words(about)}."
        if not about["folds"]
        else f"Performance was measured by {evidence_words(about)}. Every step, threshold "
        "included, was refitted each time, and all models shared the folds.",
        "Discrimination was the area under the receiver operating characteristic curve (ROC-AUC), "
        "and under the precision–recall curve (PR-AUC, as average precision). Calibration was the "
        "ratio of observed to expected events, the calibration slope and intercept, and a "
        "restricted cubic spline of the outcome on the predicted log-odds. Clinical use was judged "
        "by net benefit (Vickers and Elkin 2006).",
        "ROC-AUC and the slope compare cases that one fit scored." * bool(about["folds"]),
        "PR-AUC ranks cases within their site." * (about["evidence"] == "sites"),
        "Figures show the first repeat, but the calibration curve is the mean of all."
        * bool(about["repeats"] > 1),
    )


def _intervals(about: pd.Series) -> str:
    drawn = "participants"
    if about["is_pooled"]:
        drawn += f", pooled at random into {MOST_UNITS:,} units"
    if about["is_survey"]:
        drawn = "primary sampling units within strata (Rao and Wu 1988)"
    freedom = ", or as sampling units less strata if those are fewer" * bool(about["is_survey"])
    return paragraph(
        f"Standard errors came from {about['resamples']:,} bootstrap resamples of {drawn}, shared "
        "by all models. The 95% confidence intervals (CI) are Student’s, with about as many "
        f"degrees of freedom as independent events{freedom}: Wilson’s for proportions, and on the "
        "log scale for losses and ratios.",
        "Groups were resampled whole if over 50. Fewer were left out one at a time, and the wider "
        "interval kept, so that it speaks of the average over sites like these."
        * bool(about["groups"] > 1),
        "The variance was widened, by up to 2.5 times, because each case also trained other folds."
        if about["folds"]
        else "They hold the fitted model fixed, and leave out what retraining would add.",
    )


def _subgroups(exhibits: Exhibits) -> str:
    if "subgroups" not in exhibits.tables:
        return ""
    names = list(map(exhibits.look.phrase, exhibits.tables["subgroups"]["column"].unique()))
    return (
        f"To examine fairness, performance was also estimated by {in_words(names)}, under the "
        "common threshold. Intervals of contrasts were recovered from those of the two subgroups "
        "(Zou and Donner 2008). The model was not adjusted to even out any difference."
    )
