"""Fitting one learner to one set of rows: preprocessing, its own encoding, then the learner."""

from dataclasses import dataclass

from rarestack.encoding.encoder import Encoder
from rarestack.encoding.resampling import resample
from rarestack.encoding.rows import Rows
from rarestack.encoding.selection import fit_preprocessing
from rarestack.learners.contract import Fit, Learner
from rarestack.scorers.member import FittedLearner
from rarestack.settings.sections import Preprocess


@dataclass(frozen=True)
class Prepared:
    """Rows ready for any learner, and the held-out rows that tell it when to stop."""

    rows: Rows
    eval_set: Rows | None = None
    encoder: Encoder = Encoder()  # noqa: RUF009 (it is frozen)
    is_balanced: bool = False


@dataclass(frozen=True)
class Candidate:
    """A learner's fit, before the folds have agreed on when to stop."""

    encoder: Encoder
    fit: Fit
    is_balanced: bool

    def stopped_at(self, rounds: int | None) -> FittedLearner:
        after_rounds = self.fit.after_rounds
        scorer = after_rounds(rounds) if rounds and after_rounds else self.fit.scorer
        return FittedLearner(self.encoder, scorer, is_recentred=self.is_balanced)


def prepare(
    rows: Rows, eval_set: Rows | None, class_weights: bool, settings: Preprocess, seed: int
) -> Prepared:
    encoder, is_resampled = Encoder(), settings.resampling != "none"
    if not settings.is_off:
        inputs = fit_preprocessing(rows, settings)
        encoder = inputs.encoder
        rows = resample(rows, inputs, settings, seed) if is_resampled else _encoded(rows, encoder)
        eval_set = eval_set and _encoded(eval_set, encoder)
    if class_weights:
        rows, eval_set = rows.reweighted(), eval_set and eval_set.reweighted()
    elif is_resampled and eval_set:
        # Real rows can judge a model of resampled ones once their classes weigh the same.
        real = Rows.numeric(eval_set.X, eval_set.event, eval_set.weight)
        eval_set = real.reweighted(rows.mean_target)
    return Prepared(rows, eval_set, encoder, is_balanced=class_weights or is_resampled)


def fit_learner(learner: Learner, prepared: Prepared, seed: int) -> Candidate:
    encoder, inputs = learner.encode(prepared.rows, seed)
    eval_set = prepared.eval_set if learner.stops_early else None
    rows = prepared.rows.with_inputs(inputs)
    fit = learner.fit(rows, seed, eval_set and _encoded(eval_set, encoder))
    return Candidate(prepared.encoder.then(encoder), fit, prepared.is_balanced)


def _encoded(rows: Rows, encoder: Encoder) -> Rows:
    return rows.with_inputs(encoder.encode(rows.X))
