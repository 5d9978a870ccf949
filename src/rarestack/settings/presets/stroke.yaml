# "A Novel Explainable Attention-Based Meta-Learning Framework for Imbalanced Brain Stroke
# Prediction", with resampling inside the training folds.
cohort: {subgroups: [gender, age]}
label: {column: stroke, positive: 1}
training: {folds: 3, refit: false}
preprocess: {impute: mean, unknown_level: true, correlation_limit: 0.8, top_k: 18,
             resampling: smote_smoteenn}
stack: {learners: [random_forest, lightgbm], features: [probability], meta: network}
cross_validation: {resampling: [none, smote, smoteenn, smote_smoteenn]}
explain: {rows: 200}
learners:
  random_forest: {trees: 100, leaf_rows: 1}
  lightgbm: {rounds: 100, patience: null, rate: 0.1, leaves: 31, leaf_rows: 20, columns: 1, l2: 0}
report: {title: "Stroke: the meta-learning framework"}
