import numpy as np
import pytest
from sklearn import metrics
from support import dataset_of, patients, settings_with

from rarestack.baselines.classifiers import BASELINES, fit_baseline
from rarestack.encoding.training_set import training_set


@pytest.mark.parametrize("name", BASELINES)
def test_every_baseline_gives_probabilities(name):
    rows = training_set(dataset_of(patients(1500)), settings_with().training, 0).rows
    risk = fit_baseline(name, rows.take(np.arange(1100)), 0)(rows.X[1100:])
    assert ((risk >= 0) & (risk <= 1)).all()
    auc = metrics.roc_auc_score(rows.event[1100:], risk)
    assert auc == 0.5 if name == "dummy" else auc > 0.7
