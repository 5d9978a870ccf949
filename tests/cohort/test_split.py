import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cohort_of, patients

from rarestack import UserError
from rarestack.cohort.folds import cut_folds, fold_structure
from rarestack.cohort.split import split_rows
from rarestack.settings.sections import Split


def partitions(frame, cohort=None, seed=0, **split):
    split = Split(seed=seed, validation=0.2, test=0.2, **split)
    built = cohort_of(frame, split_by=split.roles, **(cohort or {}))
    parts = split_rows(built.dataset, built.strata, split)
    return {name: frame.iloc[rows] for name, rows in parts.items()}, built.dataset.take(
        parts["train"]
    )


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 2**31 - 1), st.integers(100, 400), st.booleans())
def test_partitions_are_stratified_and_ignore_the_order_of_rows(seed, rows, has_id):
    frame = patients(rows).drop(columns=[] if has_id else ["id", "dose", "noise"])
    cohort = {"id": "id"} if has_id else None
    parts, _ = partitions(frame, cohort, seed)
    again, _ = partitions(frame.sample(frac=1, random_state=seed), cohort, seed)
    assert sorted(pd.concat(parts.values()).index) == list(range(rows))
    for name, share in {"train": 0.6, "validation": 0.2, "test": 0.2}.items():
        assert abs(parts[name]["sick"].sum() - share * frame["sick"].sum()) <= 1
        assert parts[name].to_csv(index=False) == again[name].to_csv(index=False)


def test_the_seed_changes_the_split_and_the_predictors_do_not():
    test_ids = [
        set(partitions(patients(), {"drop": drop}, seed)[0]["test"]["id"])
        for seed, drop in [(0, []), (0, ["age"]), (1, [])]
    ]
    assert test_ids[0] == test_ids[1]
    assert len(test_ids[0] & test_ids[2]) < len(test_ids[0]) / 3


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.integers(0, 1000))
def test_repeated_ids_and_groups_stay_in_one_partition_and_one_fold(seed):
    rng = np.random.default_rng(seed)
    frame = patients().assign(id=rng.integers(4000, size=900), ward=rng.integers(300, size=900))
    parts, found = partitions(frame, {"id": "id"}, seed, group="ward")
    train = parts["train"]
    folds = cut_folds(found.event, found.group, found.time, 3, seed)
    for sets in (list(parts.values()), [train.iloc[fold.held] for fold in folds]):
        for column in ("id", "ward"):
            assert sum(own[column].nunique() for own in sets) == pd.concat(sets)[column].nunique()


def test_groups_fill_the_partitions_in_proportion():
    parts, _ = partitions(patients().assign(ward=np.arange(900) // 5), group="ward")
    assert [len(own) for own in parts.values()] == pytest.approx([540, 180, 180], abs=20)
    assert [own["sick"].sum() for own in parts.values()] == pytest.approx([65, 22, 22], abs=2)


def test_time_runs_forward_in_partitions_and_in_folds():
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(900) * 7 % 200, "D")
    parts, found = partitions(
        patients().assign(day=days.strftime("%d/%m/%Y"), check=days), time="day"
    )
    assert parts["train"]["check"].max() < parts["validation"]["check"].min()
    assert parts["validation"]["check"].max() < parts["test"]["check"].min()
    train = parts["train"]["check"]
    folds = cut_folds(found.event, found.group, found.time, 3, 0)
    assert all(train.iloc[fold.fit].max() < train.iloc[fold.held].min() for fold in folds)
    assert not set(folds[0].fit) & {row for fold in folds for row in fold.held}


def test_a_group_goes_by_its_first_date_and_its_late_rows_are_dropped():
    frame = patients().assign(year=np.arange(900))
    frame.loc[[890, 895], "id"] = frame.loc[0, "id"]
    parts, _ = partitions(frame, {"id": "id"}, time="year")
    assert 0 in parts["train"].index
    assert set(frame.index) - set(pd.concat(parts.values()).index) == {890, 895}


def test_a_given_column_is_obeyed_unless_it_is_unclear_or_leaks():
    frame = patients().assign(part=["Train", "val", "TEST"] * 300)
    assert set(partitions(frame, column="part")[0]["test"]["part"]) == {"TEST"}
    with pytest.raises(UserError, match="'holdout'"):
        partitions(frame.replace({"part": {"val": "holdout"}}), column="part")
    with pytest.raises(UserError, match="would leak"):
        partitions(frame.assign(id=np.arange(900) // 2), {"id": "id"}, column="part")


def test_too_few_events_are_refused_with_the_counts():
    with pytest.raises(UserError, match=r"has 0 in \d+ rows"):
        partitions(patients(100).assign(sick=[1, 1] + [0] * 98))
    with pytest.raises(UserError, match="hold 3 events: too few for 5 folds"):
        cut_folds(np.array([1] * 3 + [0] * 50), None, None, 5, 0)


@pytest.mark.parametrize("sites", [3, 4, 12])
def test_a_few_sites_split_differently_by_seed_and_still_give_folds(sites):
    frame, tested = patients().assign(site=np.arange(900) % sites), set()
    for seed in range(16):
        parts, train = partitions(frame, seed=seed, group="site")
        assert sum(own["site"].nunique() for own in parts.values()) == sites
        assert len(cut_folds(train.event, *fold_structure(train), 5, seed)) >= 2
        tested.add(frozenset(parts["test"]["site"]))
    assert len(tested) >= 3


@pytest.mark.parametrize(
    "cycles",
    [[2011, 2013, 2015, 2017], ["1999-2000", "2001-2002", "2003-2004", "2005-2006"], [1, 2, 3]],
)
def test_a_few_survey_cycles_give_a_forward_split_and_folds(cycles):
    parts, train = partitions(patients().assign(cycle=np.resize(cycles, 900)), time="cycle")
    assert [sorted(set(own["cycle"])) for own in parts.values()] == [
        cycles[:-2],
        [cycles[-2]],
        [cycles[-1]],
    ]
    assert len(cut_folds(train.event, *fold_structure(train), 5, 0)) == 5
