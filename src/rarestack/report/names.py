"""Readable names of models and metrics."""

_MODELS = {
    "stack": "Stack",
    "dummy": "Most frequent class",
    "logistic": "Logistic regression",
    "balanced_logistic": "Balanced logistic",
    "hist_boosting": "HistGradientBoosting",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
    "random_forest": "Random forest",
    "extra_trees": "Extra trees",
    "elastic_net": "Elastic net",
    "network": "Network",
    "attention": "Attention",
    "splines": "Splines",
    "additive": "Additive model",
    "svm": "RBF SVM",
    "mlp": "MLP",
    "deep_mlp": "Deeper MLP",
}
METRICS = {
    "roc_auc": "ROC-AUC",
    "pr_auc": "PR-AUC",
    "f1_pos": "F1",
    "balanced_accuracy": "Balanced accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "specificity": "Specificity",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "observed_expected": "Observed / expected",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "net_benefit": "Net benefit",
    "accuracy": "Accuracy",
    "kappa": "Kappa",
    "flagged": "Share flagged",
    "threshold": "Threshold",
}


def model_name(model: str) -> str:
    """An existing score goes by its column's name."""
    name = model.removeprefix("member:")
    return _MODELS.get(name, name) + " (member)" * (name != model)
