"""The TRIPOD+AI table, and the works that the text cites."""

from pathlib import Path

from rarestack.report.document import Bullets, Exhibits, Grid, Section, Table
from rarestack.settings.params import read_yaml

_REFERENCES = {
    "Chen et al. 2022": "Chen H, Lundberg SM, Lee SI. Explaining a series of models by propagating "
    "Shapley values. Nat Commun 2022;13:4512.",
    "Collins et al. 2024": "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated "
    "guidance for reporting clinical prediction models that use regression or machine learning "
    "methods. BMJ 2024;385:e078378.",
    "Rao and Wu 1988": "Rao JNK, Wu CFJ. Resampling inference with complex survey data. J Am Stat "
    "Assoc 1988;83:231–41.",
    "Riley et al. (2020)": "Riley RD, Ensor J, Snell KIE, et al. Calculating the sample size "
    "required for developing a clinical prediction model. BMJ 2020;368:m441.",
    "Vickers and Elkin 2006": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for "
    "evaluating prediction models. Med Decis Making 2006;26:565–74.",
    "Zou and Donner 2008": "Zou GY, Donner A. Construction of confidence limits about effect "
    "measures: a general approach. Stat Med 2008;27:1693–702.",
}


def references(methods: Section) -> Section:
    text = " ".join(block for block in methods.walk() if isinstance(block, str))
    return Section(
        "References", [Bullets([own for key, own in _REFERENCES.items() if key in text])]
    )


def checklist(methods: Section, exhibits: Exhibits) -> Section:
    """Call it last, once every exhibit has its number."""
    titles = [own.title for own in methods.blocks if isinstance(own, Section)]
    places = {title: f"Methods: {title}" for title in titles} | exhibits.labels
    grid = Grid(["Item", "Topic", "Where the study answers it", "What the author must add"], 4)
    for part, items in read_yaml(Path(__file__).with_suffix(".yaml")).items():
        grid.add(part, style="heading")
        for number, (topic, wanted, left, *otherwise) in items.items():
            found = [places[name] for name in wanted if name in places] or otherwise
            grid.add(number, topic, "; ".join(found) or "Left to the author", left)
    caption = "Where each item of TRIPOD+AI is answered."
    note = "Topics are paraphrased. Journals ask for the statement’s own form, with page numbers."
    return Section("TRIPOD+AI checklist", [Table(caption, grid, note)])
