# Every setting of this study. Edit it and run `dvc repro`, or try a change with
# `dvc exp run -S key=value`. Only the stages that read a changed setting run again.

format: 1                  # the version of this file's layout
seed: 42                   # folds, learners, samples; the split has its own seed

data:
  source: table            # simulated | nhanes | table
  path: data/nhanes        # a table file, or a folder of CDC files (missing ones are downloaded)
  decimal: null            # "." or ",": decides numbers such as 1,200 that could be read both ways
  day_first: null          # true or false: decides dates such as 01/02/2024
  encoding: utf-8          # of a text file
  sheet: null              # of a workbook that holds several tables
  missing: []              # values that mean "no answer" in any column, such as UNK
  bridge_assays: true      # nhanes: put results from different analysers on one scale
  routine_panel: false     # nhanes, simulated: add 23 routine values, none a liver enzyme
  files: []                # nhanes: further CDC files, such as [DIQ_I, DIQ_J]
  simulation: {rows: 20000, seed: 0}

cohort:
  id: null                 # never a predictor; rows that share an id stay together
  person: null             # names each row's person, where the id names a visit
  distinct_rows: false     # true vouches that look-alike rows are different, real people
  weight: null             # a column of sampling weights; in NHANES, `survey` builds one
  strata: null             # the columns of a survey's strata...
  psu: null                # ...and primary sampling units, which intervals then respect
  existing_scores: []      # columns that the model is compared with; higher means riskier
  eligible: {}             # rows must meet all of these: min, max, above, below, one_of, none_of
  predictors: null         # a list of columns, or null for all that have no other role
  drop: []                 # columns that are not predictors
  categorical: []          # numbers that are codes; text columns are categorical anyway
  numeric: []              # numbers that only look like codes, such as ages typed 07
  indices: []              # derived predictors
  ranges: {}               # a value outside its range counts as missing
  missing_codes: {}        # values that mean "no answer"
  levels: {}               # names for codes
  subgroups: []            # results are also given for each level of these
  bands: {}                # where a numeric subgroup is cut, as in `age: [40, 60]`; else in thirds
  intended: []             # predictors that may be near-perfect, or look like ids or survey weights

label:
  column: event
  by: null                 # the column whose level picks the limit
  uln: null                # event: value > limit
  lln: null                # event: value < limit
  at_least: null           # event: value >= limit
  at_most: null            # event: value <= limit
  positive: null           # without limits: the value, or list of values, that marks an event

split:
  seed: 42
  validation: 0.2          # chooses the threshold, and between your experiments
  test: 0.2                # is only evaluated
  group: null              # a column whose rows stay together, such as a hospital
  time: null               # a column of dates or years: train on the earliest, test on the latest
  column: null             # a column that says train, validation or test for each row

training:
  folds: 5
  refit: true              # true fits once more on all rows; false averages the fold models
  graded_labels: true      # with limits: learn how near the limit each measurement lies
  class_weights: false     # n / (2 n_class); distorts the learners' risks
  most_rows: 200000        # past this, non-events are sampled by risk; null keeps all

preprocess:                # for every learner, inside each fold; by default each does its own
  impute: none             # none | median | mean; any step below implies median, and one-hot
  unknown_level: false     # a missing category becomes "Unknown", not the commonest level
  correlation_limit: null  # drop the later of two inputs whose |r| exceeds this
  top_k: null              # keep this many inputs, by ANOVA F
  resampling: none         # none | smote | smoteenn | smote_smoteenn | smote_smoten
  neighbours: 5            # for SMOTE

stack:
  learners: [catboost, lightgbm, network, additive]  # names of blocks under `learners`
  features: [logit]        # any of probability, logit, entropy, mean, range, differences
  meta: weights            # weights | elastic_net | network

calibration:
  method: platt            # platt | isotonic | none

threshold:                 # chosen on validation; a row is flagged when probability >= threshold
  rule: weights            # weights | cost | budget | recall
  weights: {f1_pos: 0.5, f1_macro: 0.3, balanced_accuracy: 0.2}
  cost_ratio: 10           # cost: one missed event is as bad as this many false alarms
  alert_budget: 0.05       # budget: flag at most this share of rows
  recall_floor: 0.8        # recall: find at least this share of events...
  confidence: 0.95         # ...with this confidence
  rule_out: 0.05           # zones: at most this share of events is ruled out...
  rule_in: 0.05            # ...and of non-events ruled in

# Any of dummy, logistic, balanced_logistic, random_forest, extra_trees, hist_boosting,
# xgboost, lightgbm, catboost, svm, mlp, deep_mlp.
baselines: [logistic]

evaluation:
  resamples: 1000          # for the standard errors behind the 95% intervals

headline:                  # the held-out rows behind the report's verdict
  evidence: auto           # auto | test | cross_validation | sites; auto goes by counts
  folds: 5
  repeats: null            # null: 4, or fewer for a large table

export:
  rows: train              # train | all: the rows that data/model.zip is fitted on
  model: stack             # stack | logistic: the model in that file

cross_validation:          # compares resampling methods, on the rows outside the test partition
  folds: 10
  resampling: []           # one run for each method listed; [none] turns it on

explain:
  rows: 1200               # a seeded sample of the validation rows
  measurement: true        # with limits: also explain an XGBoost regressor of the measurement

cluster:
  most: 6                  # k-means tries k from 2 to this

compute:
  scheduler: null          # a Dask address; DASK_SCHEDULER_ADDRESS overrides it

# `rounds` is the most trees; boosting stops after `patience` rounds without gain (null: never).
# `columns` is the share of inputs that a tree may use. A network's round is 50 batches.
learners:
  catboost: {rounds: 500, patience: 30, rate: 0.12, depth: 5, columns: 0.5, l2: 5}
  lightgbm: {rounds: 1000, patience: 40, rate: 0.07, leaves: 12, leaf_rows: 10, columns: 0.6,
             l2: 1, random_splits: false}
  network: {rounds: 50, patience: 4, rate: 0.015, layers: [64, 64], activation: silu, knots: 1,
            dropout: 0, decay: 0.3}
  additive: {knots: 5}
  splines: {knots: 6, l2: 10}
  xgboost: {rounds: 1000, patience: 40, rate: 0.08, depth: 4, columns: 0.6, l2: 2}
  hist_boosting: {rounds: 150, rate: 0.05, leaves: 16, l2: 5}
  random_forest: {trees: 100, leaf_rows: 5}
  extra_trees: {trees: 100, leaf_rows: 3}
  elastic_net: {C: 1, l1_ratio: 0.5}
  mlp: {layers: [32, 16], l2: 0.01, epochs: 12}
  attention: {layers: [64, 32], activation: relu, dropout: 0.2, rate: 0.003, decay: 0.1,
              rounds: 10, patience: 4}

meta_learners:
  # Non-negative weights, pulled toward equal shares, of which `additive` has `lean`.
  weights: {shrinkage: 15, lean: 3}
  elastic_net: {C: 1, l1_ratio: 0.5}
  network: {layers: [32, 16], activation: relu, knots: 0, dropout: 0.2, rate: 0.005, decay: 0.01,
            rounds: 6, patience: null}

report:
  title: Rare events
  names: {}                # readable names for figures, as in `bmi: Body mass index (kg/m²)`
