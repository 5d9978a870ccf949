import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score
from support import (
    dataset_of,
    patients,
    recipe_with,
)

from rarestack import UserError
from rarestack.cohort.dataset import Dataset
from rarestack.core.parallel import compute_on
from rarestack.encoding.training_set import training_set
from rarestack.learners.out_of_fold import pooled_stop, train_members
from rarestack.learners.registry import learner_named
from rarestack.recipe.cross_validation import cross_validate

DATA = dataset_of()


def test_folds_stop_at_one_pooled_point():
    assert pooled_stop([[5, 1, 2], [5, 4, 1, 3], []]) == 3
    assert pooled_stop([[], []]) is None


def test_a_recipe_holds_only_the_blocks_that_it_uses():
    assert recipe_with({"learners": {"mlp": {"epochs": 1}}}) == recipe_with()
    assert recipe_with({"learners": {"network": {"rounds": 1}}}) != recipe_with()


def test_neither_cores_nor_row_order_change_the_model():
    with compute_on(threads=1):
        alone = recipe_with().fit(DATA).stack
    with compute_on(threads=4):
        shuffled = recipe_with().fit(DATA.take(np.random.default_rng(0).permutation(900))).stack
    assert_array_equal(alone.probability(DATA.predictors), shuffled.probability(DATA.predictors))


def test_thinning_keeps_every_event_and_the_risks_calibrated():
    data, recipe = dataset_of(patients(12_000)), recipe_with({"training": {"most_rows": 7500}})
    rows = training_set(data, recipe.training, 0).rows
    assert (len(rows), rows.event.sum()) == (7500, 1440)
    assert rows.weight.sum() == pytest.approx(12_000, rel=0.02)
    assert recipe.fit(data).stack.probability(data.predictors).mean() == pytest.approx(
        0.12, abs=0.006
    )


def test_forward_folds_leave_the_first_block_out_of_stacking_and_refit():
    fitted = recipe_with({"training": {"refit": False}}).fit(
        Dataset(DATA.predictors, DATA.outcomes.assign(time=np.arange(900.0)))
    )
    assert len(fitted.out_of_fold) == 675
    assert [len(member.models) for member in fitted.stack.members] == [1, 1, 1, 1]


@pytest.mark.parametrize("refit", [True, False])
def test_learners_that_share_their_lookups_score_as_they_do_alone(refit):
    rows = patients().assign(ward=lambda own: "w" + (own.index % 40).astype(str))
    data = dataset_of(rows.assign(diagnosis="d" + (rows["age"] // 2).astype(str)))
    stack = recipe_with({"training": {"refit": refit}}).fit(data).stack
    X = stack.columns.matrix(data.predictors)
    needed = [place for place in range(4) if stack.blender.needs(place)]
    assert len(needed) > 1
    for place in needed:
        assert_array_equal(stack.member_log_odds(X)[:, place], stack.members[place].log_odds(X))


def test_a_level_that_names_a_person_does_not_drown_the_real_predictors():
    people = patients(1200).assign(postcode=lambda rows: "z" + rows["id"])
    data = dataset_of(people.loc[people.index.repeat(4)])
    train, test = data.take(np.arange(3200)), data.take(np.arange(3200, 4800))
    without = Dataset(train.predictors.drop(columns="postcode"), train.outcomes)
    risks = [recipe_with().fit(own).stack.probability(test.predictors) for own in (train, without)]
    with_it, without_it = (roc_auc_score(test.event, risk) for risk in risks)
    assert with_it > without_it - 0.015


@pytest.mark.parametrize("method", ["none", "smote", "smoteenn", "smote_smoteenn", "smote_smoten"])
def test_resampling_scores_exactly_the_real_rows_and_finds_nothing_in_noise(method):
    noise = Dataset(
        DATA.predictors, DATA.outcomes.sample(frac=1, random_state=0, ignore_index=True)
    )
    overlay = {"preprocess": {"resampling": method}, "meta_learners": {"network": {"rounds": 2}}}
    scores = cross_validate(noise, recipe_with(overlay, preset="stroke"), 3)
    held, inner = scores[~scores["is_inner"]].sort_values("row"), scores[scores["is_inner"]]
    assert held["row"].tolist() == list(range(900))
    assert held["event"].tolist() == noise.event.tolist()
    assert (len(inner), inner["event"].sum()) == (2 * 900, 2 * 108)
    assert roc_auc_score(held["event"], held["risk"]) == pytest.approx(0.5, abs=0.09)


@pytest.mark.parametrize(("patience", "trees"), [(10, range(1, 100)), (None, [300])])
def test_early_stopping_runs_under_resampling_as_it_is_reported(patience, trees):
    recipe = recipe_with({"preprocess": {"resampling": "smote"}})
    block = recipe.learners["lightgbm"] | {"rounds": 300, "patience": patience}
    learners, data = (
        {"lightgbm": learner_named("lightgbm", block)},
        training_set(DATA, recipe.training, 0),
    )
    (trained,) = train_members(learners, data, recipe.training, recipe.preprocess, 0)
    most = max(model.scorer.booster.num_trees() for model in trained.member.models)
    assert most in trees
    assert trained.rounds == (most if patience else None)


def test_fewer_events_than_neighbours_are_refused():
    with pytest.raises(UserError, match=r"72 events.*needs 81"):
        recipe_with({"preprocess": {"resampling": "smote", "neighbours": 80}}).fit(DATA)
