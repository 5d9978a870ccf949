import numpy as np
import pandas as pd
import pytest

from rarestack.explanation.clusters import PROJECTIONS, cluster, why_not_cluster

MEMBER = np.repeat([0, 1, 2], [40, 60, 80])


def planted():
    centres = np.array([[9, 0, 0], [0, 9, 0], [0, 0, 0]])
    noise = np.random.default_rng(0).normal(0, 0.3, (180, 3))
    return pd.DataFrame(centres[MEMBER] + noise, columns=[*"abc"])


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_planted_clusters_are_found(projection):
    found = cluster(planted(), (MEMBER == 0).astype(int), projection, 6, 0)
    assert sorted(found["summary"]["rows"]) == [40, 60, 80]
    assert found["summary"].iloc[0][["rows", "event_rate", "stability"]].tolist() == [40, 1, 1]
    assert found["separating"]["column"].iloc[-1] == "c"


CLOUDS = {
    "round": lambda rng, shape: rng.normal(size=shape),
    "flat": lambda rng, shape: rng.random(shape),
    "skewed": lambda rng, shape: rng.lognormal(size=shape),
    "long": lambda rng, shape: rng.normal(size=shape) + 3 * rng.normal(size=(shape[0], 1)),
}


@pytest.mark.parametrize("cloud", CLOUDS)
@pytest.mark.parametrize("shape", [(60, 3), (100, 300), (600, 10)])
def test_one_cloud_has_no_clear_clusters(cloud, shape):
    for seed in range(4):
        values = pd.DataFrame(CLOUDS[cloud](np.random.default_rng(seed), shape))
        assert list(cluster(values, np.arange(shape[0]) % 2, "pca", 4, seed)) == ["points"]


def test_the_gaps_that_umap_tears_are_no_clusters():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 6)))
    assert list(cluster(values, np.arange(400) % 2, "umap", 6, 0)) == ["points"]


def test_a_few_outliers_neither_form_a_cluster_nor_hide_one():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 4)))
    values.iloc[:7, 0] += 80
    event = np.arange(600) % 2
    assert list(cluster(values, event, "pca", 6, 0)) == ["points"]
    values.iloc[400:, 1] += 10
    assert sorted(cluster(values, event, "pca", 6, 0)["summary"]["rows"]) == [200, 400]


def test_too_few_rows_or_a_model_of_noise_are_not_clustered():
    assert why_not_cluster(planted(), (MEMBER == 0) * 1) is None
    assert "there are 10" in why_not_cluster(planted()[:10], MEMBER[:10])
    assert "not clearly better than chance" in why_not_cluster(planted(), np.arange(180) % 2)
