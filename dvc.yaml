# The pipeline. Each stage lists its data, then its code, and is handed only the params it declares.
# No stage that fits the model depends on validation_outcomes or test_outcomes.

vars:
  - src: src/rarestack

stages:
  check:
    cmd: python -m stages check
    deps: [params.yaml,
           stages/check.py, stages/runner.py,
           "${src}/core", "${src}/cohort", "${src}/learners", "${src}/ensemble",
           "${src}/evaluation/baselines.py", "${src}/study/check.py"]
    outs: [data/checked.json, data/cross_validation/checked.json]

  ingest:
    cmd: python -m stages ingest
    deps: [data/checked.json, "${data.path}",
           stages/ingest.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/sources"]
    params: [data]
    outs: [data/raw, data/names.json]

  label:
    cmd: python -m stages label
    deps: [data/raw,
           stages/label.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/sources", "${src}/cohort"]
    params: [data.source, data.decimal, data.day_first, cohort, label, split.group, split.time,
             split.column]
    outs: [data/cohort]
    metrics:
      - metrics/cohort.json: {cache: false}

  split:
    cmd: python -m stages split
    deps: [data/cohort/predictors.parquet, data/cohort/outcomes.parquet, data/cohort/roles.parquet,
           data/cohort/subgroups.parquet,
           stages/split.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/cohort/dealing.py", "${src}/cohort/split.py"]
    params: [split]
    outs: [data/split]

  folds:
    cmd: python -m stages folds
    deps: [data/split/train.parquet, data/split/train_outcomes.parquet,
           data/split/validation.parquet, data/split/test.parquet,
           stages/folds.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/cohort/dealing.py", "${src}/cohort/folds.py",
           "${src}/learners/shared", "${src}/ensemble", "${src}/diagnostics/drift.py"]
    params: [seed, training]
    outs: [data/folds]

  audit:
    cmd: python -m stages audit
    deps: [data/folds/training.joblib, data/split/train.parquet, data/split/validation.parquet,
           data/split/test.parquet,
           stages/audit.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/cohort", "${src}/learners/shared", "${src}/ensemble",
           "${src}/decision", "${src}/diagnostics/audit.py"]
    params: [cohort.intended]
    outs: [data/audit/findings.json, data/audit/passed.json]

  train:
    foreach: ${stack.learners}
    do:
      cmd: python -m stages train ${item}
      deps: [data/audit/passed.json, data/folds/training.joblib, data/folds/validation.joblib,
             data/folds/test.joblib,
             stages/train.py, stages/runner.py, stages/store.py,
             "${src}/core", "${src}/cohort/dealing.py", "${src}/cohort/folds.py",
             "${src}/learners/shared", "${src}/learners/${item}.py", "${src}/ensemble"]
      params: [seed, training, preprocess, "learners.${item}"]
      outs: ["data/learners/${item}.joblib", "data/scores/${item}.parquet"]

  baseline:
    foreach: ${baselines}
    do:
      cmd: python -m stages baseline ${item}
      deps: [data/audit/passed.json, data/folds/training.joblib, data/folds/validation.joblib,
             data/folds/test.joblib,
             stages/baseline.py, stages/runner.py, stages/store.py,
             "${src}/core", "${src}/cohort/dealing.py", "${src}/cohort/folds.py",
             "${src}/learners/shared", "${src}/ensemble", "${src}/evaluation/baselines.py"]
      params: [seed]
      outs: ["data/baselines/${item}.parquet"]

  stack:
    cmd: python -m stages stack
    deps: [data/scores, data/folds/layout.parquet,
           stages/stack.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/learners", "${src}/ensemble", "${src}/evaluation/ablation.py"]
    params: [seed, stack, meta_learners, calibration]
    outs: [data/stack]

  threshold:
    cmd: python -m stages threshold
    deps: [data/stack/risks.parquet, data/stack/ablations.parquet, data/baselines,
           data/split/validation_outcomes.parquet,
           stages/threshold.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/decision"]
    params: [threshold, baselines]
    outs: [data/thresholds.json]

  cross_validate:
    foreach: ${cross_validation.resampling}
    do:
      cmd: python -m stages cross_validate ${item}
      deps: [data/audit/passed.json, data/split/train.parquet, data/split/train_outcomes.parquet,
             data/split/validation.parquet, data/split/validation_outcomes.parquet,
             stages/cross_validate.py, stages/runner.py, stages/store.py,
             "${src}/core", "${src}/cohort/dealing.py", "${src}/cohort/folds.py", "${src}/learners",
             "${src}/ensemble", "${src}/decision", "${src}/evaluation"]
      params: [seed, training, preprocess, stack, learners, meta_learners, calibration,
               cross_validation.folds]
      outs: ["data/cross_validation/${item}.parquet"]

  evaluate:
    cmd: python -m stages evaluate
    deps: [data/stack/risks.parquet, data/stack/ablations.parquet, data/baselines,
           data/thresholds.json, data/cross_validation, data/split/validation_outcomes.parquet,
           data/split/test_outcomes.parquet, data/split/test_subgroups.parquet,
           stages/evaluate.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/cohort/dealing.py", "${src}/cohort/folds.py",
           "${src}/learners/shared", "${src}/ensemble", "${src}/decision", "${src}/evaluation"]
    params: [seed, data.source, threshold, baselines, evaluation, cross_validation.resampling]
    outs: [data/evaluation, plots/data]
    metrics:
      - metrics/validation.json: {cache: false}
      - metrics/test.json: {cache: false}
      - metrics/cross_validation.json: {cache: false}

  export:
    cmd: python -m stages export
    deps: [data/cohort/rules.joblib, data/names.json, data/learners, data/stack/head.joblib,
           data/thresholds.json, data/folds/columns.joblib, data/folds/reference.joblib,
           data/folds/layout.parquet,
           stages/export.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/sources", "${src}/cohort", "${src}/learners", "${src}/ensemble",
           "${src}/diagnostics/drift.py", "${src}/explanation/attribution.py",
           "${src}/model/archive.py", "${src}/model/model.py"]
    params: [data.source, data.decimal, data.day_first, seed, training, preprocess, stack, learners,
             meta_learners, calibration, split, threshold, report]
    outs: [data/model.zip]

  describe:
    cmd: python -m stages describe
    deps: [data/cohort/predictors.parquet, data/split/train.parquet,
           data/split/train_outcomes.parquet, data/folds/training.joblib,
           stages/describe.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/cohort/dealing.py", "${src}/cohort/folds.py",
           "${src}/learners/shared", "${src}/ensemble", "${src}/decision", "${src}/diagnostics"]
    params: [seed, preprocess]
    outs: [data/description]

  explain:
    cmd: python -m stages explain
    deps: [data/learners, data/stack/head.joblib, data/folds/columns.joblib,
           data/folds/reference.joblib, data/split/train.parquet, data/split/train_outcomes.parquet,
           data/split/validation.parquet,
           stages/explain.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/cohort/dealing.py", "${src}/cohort/folds.py", "${src}/learners",
           "${src}/ensemble", "${src}/explanation/attribution.py",
           "${src}/explanation/measurement.py"]
    params: [seed, stack.learners, explain]
    outs: [data/explanation]

  cluster:
    cmd: python -m stages cluster
    deps: [data/explanation, data/split/validation_outcomes.parquet,
           stages/cluster.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/explanation/clusters.py"]
    params: [seed, cluster]
    outs: [data/clusters]

  draw:
    cmd: python -m stages draw
    deps: [data/names.json, data/description, data/explanation, data/clusters,
           stages/draw.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/cohort/dealing.py", "${src}/cohort/folds.py", "${src}/learners",
           "${src}/ensemble", "${src}/diagnostics/describe.py", "${src}/explanation/attribution.py",
           "${src}/report/data_figures.py", "${src}/report/explanation_figures.py",
           "${src}/report/style.py"]
    params: [data.source, label, report.names]
    outs: [plots/description, plots/explanation]

  report:
    cmd: python -m stages report
    deps: [data/names.json, data/cohort/record.json, data/cohort/rules.joblib,
           data/audit/findings.json, data/evaluation, data/description, data/clusters,
           plots/description, plots/explanation, data/split/train_outcomes.parquet,
           data/split/validation_outcomes.parquet, data/split/test_outcomes.parquet,
           stages/report.py, stages/runner.py, stages/store.py,
           "${src}/core", "${src}/sources", "${src}/cohort", "${src}/learners/shared",
           "${src}/ensemble", "${src}/decision", "${src}/evaluation", "${src}/report"]
    params: [data.source, seed, training, preprocess, stack, learners, meta_learners, calibration,
             split, threshold, evaluation, report]
    outs: [plots/evaluation, plots/report.html]

plots:
  - plots/data/roc.csv:
      {template: simple, x: false_positive_rate, y: recall, title: "ROC, test rows (${data.source} data)"}
  - plots/data/precision_recall.csv:
      {template: simple, x: recall, y: precision, title: "Precision and recall, test rows (${data.source} data)"}
  - plots/data/calibration.csv:
      {template: linear, x: predicted, y: observed, title: "Calibration, test rows (${data.source} data)"}
  - plots/data/threshold.csv:
      {template: simple, x: threshold, y: objective, title: "Objective, validation rows (${data.source} data)"}
  - plots/data/confusion.csv:
      {template: bar_horizontal, x: rows, y: cell, title: "Confusion counts, test rows (${data.source} data)"}
