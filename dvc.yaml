# The pipeline. A stage's deps are its data, then its code: a script and the packages that it calls.
# - The code and pins that all stages share are under `check`, and their digest in data/checked.json.
# - A stage is handed only the params that it declares.
# - No fit behind a validation or test score depends on validation_outcomes or test_outcomes.
# - Outputs are files, never folders, because DVC empties an output folder of whatever it holds.

stages:
  check:
    cmd: python -m stages check
    deps: [requirements.txt, params.yaml,
           stages, src/rarestack]
    outs:
      - data/checked.json
      - data/recipe.json
      - data/question.json
      # Uncached, so that this stage really runs in a new data/, and lays the folder for NHANES.
      - data/cross_validation/checked.json: {cache: false}

  ingest:
    cmd: python -m stages ingest
    deps: [data/checked.json, data/question.json, "${data.path}",
           stages/ingest.py, src/rarestack/sources]
    params: [data]
    outs: [data/ingest/cells.parquet, data/ingest/notes.json, data/ingest/names.json]

  label:
    cmd: python -m stages label
    deps: [data/checked.json, data/ingest/cells.parquet, data/ingest/notes.json,
           stages/label.py, src/rarestack/sources, src/rarestack/schema, src/rarestack/cohort]
    params: [data.source, data.decimal, data.day_first, data.missing, cohort, label, split.group,
             split.time, split.column]
    outs: [data/cohort/all.parquet, data/cohort/all_outcomes.parquet, data/cohort/strata.parquet,
           data/cohort/rules.joblib, data/cohort/record.json]
    metrics:
      - metrics/cohort.json: {cache: false}

  split:
    cmd: python -m stages split
    deps: [data/checked.json, data/cohort,
           stages/split.py, src/rarestack/cohort]
    params: [split, headline]
    outs: [data/split/train.parquet, data/split/train_outcomes.parquet,
           data/split/validation.parquet, data/split/validation_outcomes.parquet,
           data/split/test.parquet, data/split/test_outcomes.parquet,
           data/split/existing.parquet, data/split/rows.joblib, data/split/evidence.json]

  folds:
    cmd: python -m stages folds
    deps: [data/checked.json, data/split/train.parquet,
           data/split/train_outcomes.parquet, data/split/validation.parquet, data/split/test.parquet,
           stages/folds.py, src/rarestack/cohort, src/rarestack/encoding]
    params: [seed, training]
    outs: [data/folds/training.joblib, data/folds/held_out.joblib, data/folds/unused.json]

  audit:
    cmd: python -m stages audit
    deps: [data/checked.json, data/folds/training.joblib,
           data/split/train.parquet, data/split/train_outcomes.parquet,
           data/split/validation.parquet, data/split/test.parquet,
           stages/audit.py, src/rarestack/cohort, src/rarestack/encoding, src/rarestack/decision,
           src/rarestack/diagnostics]
    params: [cohort.intended, cohort.distinct_rows]
    outs: [data/audit/findings.json, data/audit/passed.json]

  train:
    foreach: ${stack.learners}
    do:
      cmd: python -m stages train ${item}
      deps: [data/checked.json, data/audit/passed.json, data/folds,
             stages/train.py, src/rarestack/cohort, src/rarestack/encoding, src/rarestack/scorers,
             src/rarestack/learners]
      params: [seed, training, preprocess, "learners.${item}"]
      outs: ["data/learners/${item}.joblib", "data/learners/${item}.parquet"]

  baseline:
    foreach: ${baselines}
    do:
      cmd: python -m stages baseline ${item}
      deps: [data/checked.json, data/audit/passed.json, data/folds,
             stages/baseline.py, src/rarestack/cohort, src/rarestack/encoding, src/rarestack/scorers,
             src/rarestack/learners, src/rarestack/baselines]
      params: [seed]
      outs: ["data/baselines/${item}.parquet"]

  existing:
    cmd: python -m stages existing
    deps: [data/checked.json, data/split/train.parquet,
           data/split/train_outcomes.parquet, data/split/existing.parquet,
           stages/existing.py, src/rarestack/baselines]
    outs: [data/existing/calibrations.joblib, data/existing/risks.parquet]

  stack:
    cmd: python -m stages stack
    deps: [data/checked.json, data/learners, data/folds/training.joblib,
           stages/stack.py, src/rarestack/cohort, src/rarestack/encoding, src/rarestack/scorers,
           src/rarestack/learners, src/rarestack/stacking]
    params: [seed, stack, "meta_learners.${stack.meta}", calibration]
    outs: [data/stack/stack.joblib, data/stack/risks.parquet, data/stack/rounds.json]

  ablate:
    cmd: python -m stages ablate
    deps: [data/checked.json, data/learners, data/stack/stack.joblib,
           stages/ablate.py, src/rarestack/cohort, src/rarestack/encoding, src/rarestack/scorers,
           src/rarestack/learners, src/rarestack/stacking]
    params: [seed, stack, "meta_learners.${stack.meta}", calibration]
    outs: [data/ablations.parquet]

  threshold:
    cmd: python -m stages threshold
    deps: [data/checked.json, data/stack/risks.parquet, data/baselines, data/existing,
           data/split/validation.parquet, data/split/validation_outcomes.parquet,
           stages/threshold.py, src/rarestack/decision]
    params: [threshold, baselines]
    outs: [data/thresholds.json, data/zones.json]

  cross_validate:
    foreach: ${cross_validation.resampling}
    do:
      cmd: python -m stages cross_validate ${item}
      deps: [data/checked.json, data/audit/passed.json, data/recipe.json,
             data/split/train.parquet, data/split/train_outcomes.parquet,
             data/split/validation.parquet, data/split/validation_outcomes.parquet,
             stages/cross_validate.py, src/rarestack/cohort, src/rarestack/encoding,
             src/rarestack/scorers, src/rarestack/learners, src/rarestack/stacking,
             src/rarestack/baselines, src/rarestack/recipe]
      params: [cross_validation.folds]
      outs: ["data/cross_validation/${item}.parquet"]

  hold_out:
    cmd: python -m stages hold_out
    deps: [data/checked.json, data/audit/passed.json, data/recipe.json, data/cohort,
           data/split/evidence.json,
           stages/hold_out.py, src/rarestack/cohort, src/rarestack/encoding, src/rarestack/scorers,
           src/rarestack/learners, src/rarestack/stacking, src/rarestack/baselines,
           src/rarestack/recipe]
    params: [split.seed, headline, baselines]
    outs: [data/hold_out.joblib]

  evaluate:
    cmd: python -m stages evaluate
    deps: [data/checked.json, data/stack/risks.parquet, data/baselines, data/thresholds.json,
           data/cross_validation, data/zones.json, data/existing, data/hold_out.joblib,
           data/cohort/all_outcomes.parquet, data/cohort/strata.parquet, data/split,
           stages/evaluate.py, src/rarestack/decision, src/rarestack/evaluation]
    params: [data.source, threshold, baselines, cross_validation.resampling]
    outs: [data/scores.joblib, data/predictions.parquet, data/comparable.parquet,
           plots/data/roc.csv, plots/data/precision_recall.csv, plots/data/calibration.csv,
           plots/data/threshold.csv, plots/data/confusion.csv]
    metrics:
      - metrics/validation.json: {cache: false}
      - metrics/test.json: {cache: false}
      - metrics/cross_validation.json: {cache: false}

  intervals:
    cmd: python -m stages intervals
    deps: [data/checked.json, data/scores.joblib, data/ablations.parquet,
           stages/intervals.py, src/rarestack/decision, src/rarestack/evaluation]
    params: [seed, threshold, evaluation]
    outs: [data/evaluation.joblib]

  refit:
    cmd: python -m stages refit
    deps: [data/checked.json, data/audit/passed.json, data/recipe.json, data/cohort,
           stages/refit.py, src/rarestack/cohort, src/rarestack/encoding, src/rarestack/scorers,
           src/rarestack/learners, src/rarestack/stacking, src/rarestack/recipe]
    params: [export]
    outs: [data/refit.joblib]

  simple:
    cmd: python -m stages simple
    deps: [data/checked.json, data/audit/passed.json, data/cohort,
           data/split/train.parquet, data/split/train_outcomes.parquet,
           stages/simple.py, src/rarestack/cohort, src/rarestack/encoding, src/rarestack/scorers,
           src/rarestack/learners, src/rarestack/stacking, src/rarestack/baselines,
           src/rarestack/recipe, src/rarestack/explanation]
    params: [seed, training, export, baselines]
    outs: [data/simple/tables.joblib, data/simple/stack.joblib]

  export:
    cmd: python -m stages export
    deps: [data/checked.json, data/recipe.json, data/ingest/names.json,
           data/cohort, data/split/train.parquet, data/split/train_outcomes.parquet,
           data/stack/stack.joblib, data/refit.joblib, data/simple/stack.joblib, data/existing,
           data/thresholds.json, data/zones.json,
           stages/export.py, src/rarestack]
    params: [data, cohort, label, split, threshold, export, report]
    outs: [data/model.zip, data/export.json]

  describe:
    cmd: python -m stages describe
    deps: [data/checked.json, data/cohort/all.parquet,
           data/cohort/all_outcomes.parquet, data/split/rows.joblib, data/folds/training.joblib,
           stages/describe.py, src/rarestack/cohort, src/rarestack/encoding, src/rarestack/decision,
           src/rarestack/diagnostics]
    params: [seed, label.column, preprocess]
    outs: [data/description.joblib]

  explain:
    cmd: python -m stages explain
    deps: [data/checked.json, data/stack/stack.joblib, data/split/train.parquet,
           data/split/train_outcomes.parquet, data/split/validation.parquet,
           data/split/validation_outcomes.parquet,
           stages/explain.py, src/rarestack/encoding, src/rarestack/scorers, src/rarestack/stacking,
           src/rarestack/explanation]
    params: [seed, explain]
    outs: [data/explanation.joblib]

  cluster:
    cmd: python -m stages cluster
    deps: [data/checked.json, data/explanation.joblib,
           data/split/validation_outcomes.parquet,
           stages/cluster.py, src/rarestack/explanation]
    params: [seed, cluster]
    outs: [data/clusters.joblib]

  draw:
    cmd: python -m stages draw
    deps: [data/checked.json, data/ingest/names.json, data/description.joblib,
           data/explanation.joblib, data/clusters.joblib, data/simple/tables.joblib,
           stages/draw.py, src/rarestack/explanation, src/rarestack/diagnostics, src/rarestack/report]
    params: [data.source, label, report.names]
    outs: [data/exhibits.joblib]

  report:
    cmd: python -m stages report
    deps: [data/checked.json, data/recipe.json, data/ingest/names.json,
           data/cohort/record.json, data/cohort/rules.joblib, data/split, data/folds/unused.json,
           data/audit/findings.json, data/stack/rounds.json, data/evaluation.joblib,
           data/exhibits.joblib, data/export.json,
           stages/report.py, src/rarestack]
    params: [data.source, split, threshold, baselines, report]
    outs:
      - plots/report.html
      # Lists the figures and tables beside the report. DVC neither deletes nor restores it.
      - plots/.written.json: {cache: false, persist: true}

plots:
  - plots/data/roc.csv:
      {template: simple, x: false_positive_rate, y: recall, title: "ROC, headline rows (${data.source} data)"}
  - plots/data/precision_recall.csv:
      {template: simple, x: recall, y: precision, title: "Precision and recall, headline rows (${data.source} data)"}
  - plots/data/calibration.csv:
      {template: linear, x: predicted, y: observed, title: "Calibration, headline rows (${data.source} data)"}
  - plots/data/threshold.csv:
      {template: simple, x: threshold, y: objective, title: "Objective, validation rows (${data.source} data)"}
  - plots/data/confusion.csv:
      {template: bar_horizontal, x: rows, y: cell, title: "Confusion counts, test rows (${data.source} data)"}
