# HybridNovel, from "A Hybrid Ensemble Framework for Rare Event Detection in Large-Scale Tabular Data".
# Laid over ast.yaml.
data: {bridge_assays: false}
training: {graded_labels: false, class_weights: true}
preprocess: {impute: median}
stack:
  learners: [lightgbm, elastic_net, mlp]
  features: [probability, logit, entropy, mean, range, differences]
  meta: elastic_net
baselines: [logistic, dummy, balanced_logistic, random_forest, extra_trees, hist_boosting, xgboost,
            lightgbm, catboost, svm, mlp, deep_mlp]
learners:
  lightgbm: {rounds: 300, patience: null, rate: 0.03, leaves: 31, leaf_rows: 40, columns: 0.8, l2: 1}
report: {title: "Elevated AST in adults: HybridNovel"}
