"""The checks on params.yaml that need to know the learners, baselines and indices."""

from pathlib import Path

from rarestack.baselines.classifiers import check_baseline
from rarestack.core.errors import UserError, listed
from rarestack.core.remedies import option
from rarestack.learners.registry import learner_named
from rarestack.schema.indices import index_named
from rarestack.settings.sections import Settings
from rarestack.stacking.meta_learners import meta_learner_named


def check_settings(settings: Settings) -> None:
    for name in dict.fromkeys([*settings.stack.learners, *settings.learners]):
        learner_named(name, settings.learners.get(name, {}))
    for name in dict.fromkeys([settings.stack.meta, *settings.meta_learners]):
        meta_learner_named(name, settings.meta_learners.get(name, {}))
    for name in settings.baselines:
        check_baseline(name)
    taken = {
        "stack",
        "id",
        "partition",
        "outcome",
        "weight",
        "threshold",
        "flag_all",
        *settings.baselines,
    }
    if clashing := taken.intersection(settings.cohort.existing_scores):
        raise UserError(
            f"The results already have a {listed(clashing)}. Rename that existing score."
        )
    if settings.export.model == "logistic" and "logistic" not in settings.baselines:
        raise UserError("export.model is logistic, so list that under `baselines`, to evaluate it.")
    if settings.data.files and settings.data.source != "nhanes":
        raise UserError(f"{option('data.files')} names CDC files, but the source is not NHANES.")
    for name in settings.cohort.indices:
        index_named(name)
    if settings.stack.features == ["differences"] and len(settings.stack.learners) < 2:
        raise UserError("stack.features lists only `differences`, which takes two learners.")


def check_source(source: str, path: Path) -> None:
    if source == "table" and not path.is_file():
        raise UserError(
            f"data.path is {str(path)!r}, but there is no such file. If the table is elsewhere on "
            "this machine, name it with `rarestack run --data FILE`."
        )
    if source != "table" and path.is_file():
        raise UserError(
            f"data.path is the file {str(path)!r}. To read it, set data.source to table."
        )
