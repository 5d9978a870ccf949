"""Fit and score AutoGluon. Runs in AutoGluon's own environment, so it imports nothing of ours.

Usage: python -m benchmarks.autogluon_fit FOLDER CORES
FOLDER holds train.parquet and held.parquet.
"""

import importlib
import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor

from benchmarks.scoring_time import scoring_times

# Imported before the clock starts, as ours are.
for library in ("catboost", "fastai.tabular.all", "lightgbm", "torch", "xgboost"):
    importlib.import_module(library)

folder, cores = Path(sys.argv[1]), int(sys.argv[2])
train, held = pd.read_parquet(folder / "train.parquet"), pd.read_parquet(folder / "held.parquet")
start = time.perf_counter()
predictor = TabularPredictor("target", eval_metric="log_loss", path=folder / "model", verbosity=0)
predictor.fit(train, presets="medium_quality", num_cpus=cores)
fit_seconds = time.perf_counter() - start
predictor.persist()
times = {"fit_s": fit_seconds} | scoring_times(predictor.predict_proba, held)
np.save(folder / "risk.npy", predictor.predict_proba(held)[1].to_numpy(float))
(folder / "times.json").write_text(json.dumps(times))
