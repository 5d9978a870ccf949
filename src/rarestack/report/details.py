"""The sections that look inside the stack and its data. Few of them reach the manuscript."""

from rarestack.explanation.clusters import PROJECTIONS
from rarestack.report.display import plain_table
from rarestack.report.document import Aside, Block, Bullets, Exhibits, Section, cite, in_words

LEADING_PREDICTORS = 3


def explanations(exhibits: Exhibits) -> Section:
    figure = exhibits.figure
    bar = figure(
        "shap_bar",
        "The mean size of each predictor’s effect on the stack (SHAP values), in a sample of the "
        "validation partition.",
        "supplement",
    )
    beeswarm = figure(
        "shap_beeswarm",
        "SHAP values of the stack. Each dot is a case; to the right of zero, the predictor raised "
        "its risk. Grey marks a missing value or a category.",
        "supplement",
    )
    leading = exhibits.tables["stack_importance"]["column"].head(LEADING_PREDICTORS)
    meta = [
        figure("meta_summary", "Shapley values of the members’ scores."),
        figure("meta_force", "How the members combine for one row."),
        figure("meta_decision", "Rows from low to high risk, one member added at a time."),
        figure(
            "meta_dependence",
            "Each member’s effect against its own log-odds, coloured by the others’ mean.",
            is_wide=True,
        ),
    ]
    parts = [
        f"The stack drew most on {in_words(list(map(exhibits.look.phrase, leading)))}"
        f"{cite(bar, beeswarm)}.",
        bar,
        beeswarm,
        figure(
            "shap_dependence",
            "Each dot is a row, placed at the median of a band of similar values.",
            is_wide=True,
        ),
        figure("waterfall_high", "The highest-risk row in the sample. Its values are withheld."),
        figure("waterfall_typical", "The row of median risk."),
        figure("attention", "The attention network’s mean gate weights, which have no direction."),
        Section("How the meta-learner uses its members", meta, in_manuscript=False, is_folded=True),
        Section("Clusters (exploratory)", _clusters(exhibits, "stack"), in_manuscript=False),
        _measurement(exhibits),
    ]
    return Section("Explanations", parts)


def threshold(exhibits: Exhibits) -> Section:
    stability = exhibits.tables["stability"].rename(columns={"low": "2.5%", "high": "97.5%"})
    parts = [
        exhibits.figure("threshold", "Every distinct validation score was tried as the threshold."),
        plain_table(exhibits, "stability", "The same rule on resampled validation rows", stability),
        plain_table(exhibits, "rules", "What other rules would choose on the validation rows"),
        Aside("The recall guarantee needs independent events, drawn like the future ones."),
    ]
    return Section("Threshold", parts, in_manuscript=False)


def ablations(exhibits: Exhibits) -> Section:
    counts, figure = ["tn", "fp", "fn", "tp"], exhibits.figure
    variants = exhibits.tables["ablations"].drop(columns=[*counts, "partition"])
    models = exhibits.tables["models"].drop(columns=counts)
    matrices = [
        figure("confusion_test", "Test rows, shaded by the share of each class.", is_wide=True),
        figure("confusion_validation", "Validation rows.", is_wide=True),
    ]
    parts = [
        figure(
            "comparison",
            "Each model has its own validation threshold. Members are calibrated singly.",
            is_wide=True,
        ),
        plain_table(
            exhibits, "ablations", "The stack with one part changed, on validation", variants
        ),
        Aside("Platt scaling keeps the order of scores, so removing it changes no ranking."),
        plain_table(exhibits, "models", "Every model on validation and test", models),
        Section("Confusion matrices", matrices, is_folded=True),
    ]
    return Section("Members and ablations", parts, in_manuscript=False)


def data(exhibits: Exhibits, findings: list[str], notes: list[str]) -> Section:
    figure = exhibits.figure
    tables = {
        "flow": "Flow of rows",
        "unused": "Columns that were not used",
        "numeric": "Numbers, whole cohort",
        "categories": "Categories, whole cohort",
        "missingness": "Missing values, whole cohort",
        "associations": "Association with the outcome, training rows",
        "inputs": "Inputs kept and dropped by preprocessing",
        "drift": "Drift of every predictor",
    }
    parts = [
        Section("Audit", [Bullets(findings) if findings else None]),
        Section("Noted while reading", [Bullets(notes) if notes else None]),
        *(plain_table(exhibits, name, caption) for name, caption in tables.items()),
        figure("drift", "The population stability index. Small files score high by chance."),
        figure("correlation", "Straight-line and rank correlation, on up to 50,000 training rows."),
        figure(
            "dependence",
            "Mutual information as a share of the largest; and distance correlation, on up to "
            "2,000 training rows.",
        ),
        figure("selection_curve", "The best F1 of a logistic regression on the training folds."),
        figure(
            "distributions", "The most informative numbers, on the training rows.", is_wide=True
        ),
        figure(
            "box_plots",
            "Whiskers reach 1.5 times the box. Each dot beyond them stands for 1% of the class, "
            "so that none is one person.",
            is_wide=True,
        ),
        figure("correlation_matrix", "Training rows, imputed and one-hot encoded.", is_wide=True),
    ]
    return Section("Data", parts, in_manuscript=False)


def _measurement(exhibits: Exhibits) -> Section | None:
    if "measurement_importance" not in exhibits.tables:
        return None
    parts = [
        "A separate XGBoost regressor of the measurement, clipped at its 1st and 99th percentiles. "
        "It makes no decisions.",
        exhibits.figure("measurement_bar", "Mean size of each effect, in the measurement’s units."),
        exhibits.figure("measurement_beeswarm", "Each dot is a row."),
        *(_clusters(exhibits, "measurement") if "skipped" not in exhibits.tables else []),
    ]
    return Section("What goes with the measurement itself", parts, in_manuscript=False)


def _clusters(exhibits: Exhibits, view: str) -> list[Block | None]:
    if "skipped" in exhibits.tables:
        return [f"There are no clear clusters. {exhibits.tables['skipped']['reason'].item()}"]
    found = [own for own in PROJECTIONS if f"{view}_{own}_summary" in exhibits.tables]
    lead = (
        "Rows grouped by why the model scored them as it did. Treat the groups as questions to "
        "follow up. Stability is the adjusted Rand index over subsamples, and 1 at best."
        if found
        else "There are no clear clusters: no grouping of the attributions has both large groups "
        "and deeper valleys between them than one cloud would show."
    )
    captions = {"summary": "sizes, event rates and stability", "separating": "mean attributions"}
    return [
        lead,
        exhibits.figure(f"{view}_pca", "The first two principal components of the attributions."),
        exhibits.figure(f"{view}_umap", "A UMAP projection, which tears gaps even in one cloud."),
        *(
            plain_table(exhibits, f"{view}_{own}_{part}", f"{own.upper()} clusters: {caption}")
            for own in found
            for part, caption in captions.items()
        ),
    ]
