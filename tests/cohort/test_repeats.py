"""Repeated people and copied events are kept together, or the study stops. Outcomes are noise."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score
from support import cohort_of, initialised, patients, real_data, saved, settings_with

from rarestack import UserError
from rarestack.cohort.split import split_rows
from rarestack.encoding.columns import Columns

PEOPLE = 600


def visits(spread, each=4):
    rng = np.random.default_rng(0)
    person = rng.permutation(np.repeat(np.arange(PEOPLE), each))
    labs = rng.normal(50, 10, (PEOPLE, 8))[person] + rng.normal(0, spread, (len(person), 8))
    rows = pd.DataFrame(labs.round(1)).add_prefix("lab_")
    number = rng.choice(10**6, PEOPLE, replace=False)[person]
    return rows.assign(sick=(rng.random(PEOPLE) < 0.2)[person] * 1), number


def held_out_auc(frame, **cohort):
    """Of the learner that recalls rows best."""
    built = cohort_of(frame, **cohort)
    parts = split_rows(built.dataset, built.strata, settings_with().split)
    X, event = (
        Columns.of(built.dataset.predictors).matrix(built.dataset.predictors),
        built.dataset.event,
    )
    forest = ExtraTreesClassifier(40, random_state=0).fit(X[parts["train"]], event[parts["train"]])
    held = np.concatenate([parts["validation"], parts["test"]])
    return roc_auc_score(event[held], forest.predict_proba(X[held])[:, 1])


@pytest.mark.parametrize(("spread", "each"), [(0, 4), (1, 2), (3, 4), (2, 12)])
def test_visits_without_an_id_stay_together(spread, each):
    rows, _ = visits(spread, each)
    assert held_out_auc(rows, distinct_rows=True) > 0.8
    assert held_out_auc(rows) < 0.62


@pytest.mark.parametrize("spell", [int, "K{}".format])
def test_an_id_of_any_name_ties_its_rows_even_if_no_setting_names_it(spell):
    rows, number = visits(spread=30)
    built = cohort_of(rows.assign(akte=[spell(own) for own in number]))
    assert "same akte" in built.record.findings[0]
    assert pd.Series(built.dataset.group).groupby(number).nunique().max() == 1


@pytest.mark.parametrize("spell", [int, "K{}".format])
def test_init_finds_the_person_beside_a_per_visit_id_though_outcomes_vary(tmp_path, spell):
    rows, number = visits(spread=3)
    rows = rows.assign(
        encounter_id=np.arange(len(rows)) * 7,
        akte=[spell(own) for own in number],
        sick=np.random.default_rng(1).permutation(rows["sick"]),
    )
    settings, said = initialised(saved(rows, tmp_path / "t.csv"))
    assert (settings["cohort"]["id"], settings["cohort"]["person"]) == ("encounter_id", "akte")
    assert "600 people" in said


def test_the_order_of_the_file_changes_no_set():
    rows, _ = visits(spread=1)
    order = np.random.default_rng(0).permutation(len(rows))
    first, second = (cohort_of(own).dataset.group for own in (rows, rows.iloc[order]))
    assert first[order].tolist() == second.tolist()


def test_people_are_known_by_the_columns_that_never_change():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(PEOPLE), 4)
    fixed, varying = rng.integers(60, size=(PEOPLE, 3))[person], rng.normal(size=(len(person), 3))
    rows = pd.DataFrame(np.hstack([fixed, varying])).add_prefix("x")
    built = cohort_of(rows.assign(sick=(rng.random(PEOPLE) < 0.2)[person] * 1))
    assert "same x0 and x1 and x2" in built.record.findings[0]
    assert pd.Series(built.dataset.group).groupby(person).nunique().max() == 1


def test_look_alikes_too_many_to_tie_stop_the_study(monkeypatch):
    monkeypatch.setattr("rarestack.cohort.repeats.MOST_LINKED_ROWS", 1000)
    with pytest.raises(UserError, match=r"no split would be honest.*cohort\.id"):
        cohort_of(visits(spread=2)[0])


@pytest.mark.parametrize("informative", [5, 15])
def test_a_strong_and_intricate_signal_is_no_repeat(informative):
    X, y = make_classification(3000, n_informative=informative, weights=[0.9], random_state=0)
    assert cohort_of(pd.DataFrame(X).add_prefix("x").assign(sick=y)).dataset.group is None


def balanced(sampler, decimals=None):
    rows, _ = visits(spread=0, each=1)
    X, y = sampler.fit_resample(rows.drop(columns="sick"), rows["sick"])
    return (X if decimals is None else X.round(decimals)).assign(sick=y)


@pytest.mark.parametrize(
    ("sampler", "decimals"),
    [
        (SMOTE(random_state=0), None),
        (SMOTE(random_state=0), 1),
        (RandomOverSampler(random_state=0), None),
    ],
)
def test_an_oversampled_table_is_refused_unless_vouched_for(tmp_path, sampler, decimals):
    path = saved(balanced(sampler, decimals), tmp_path / "t.csv")
    with pytest.raises(UserError, match=r"looks resampled.*--distinct-rows"):
        initialised(path, {"positive": "1"})
    assert initialised(path, {"positive": "1"}, cohort={"distinct_rows": True})


def test_events_copied_with_small_changes_stay_together():
    rows = balanced(RandomOverSampler(random_state=0, shrinkage=0.1), decimals=1)
    assert held_out_auc(rows, distinct_rows=True) > 0.95
    assert held_out_auc(rows) < 0.62


@pytest.mark.parametrize("folder", ["bench", "small"])
def test_no_public_table_is_stopped_or_tied(folder):
    paths = [path for path in real_data(folder).glob("*.parquet") if "splits" not in path.name]
    assert len(paths) == 8
    for path in paths:
        settings, said = initialised(path, {"column": "target"})
        assert "together" not in said and not settings["cohort"]["person"], path.name
        assert "left out" not in said, path.name


def test_columns_that_restate_one_another_name_no_one(tmp_path):
    rows = patients().assign(decade=lambda rows: rows["age"] // 10, unit=np.arange(900) * 7 % 120)
    rows["unit_name"] = [f"unit {code * 37 % 120}" for code in rows["unit"]]
    assert cohort_of(rows).dataset.group is None
    assert initialised(saved(rows, tmp_path / "t.csv"))[0]["cohort"]["person"] is None
