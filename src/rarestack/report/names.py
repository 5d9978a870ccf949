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
    "observed_expected": "Observed/expected",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "net_benefit": "Net benefit",
    "accuracy": "Accuracy",
    "kappa": "Kappa",
    "flagged": "Share flagged",
    "threshold": "Threshold",
}
# As a clinical journal names them. Shares are printed in points.
CLINICAL_METRICS = METRICS | {
    "recall": "Sensitivity, %",
    "specificity": "Specificity, %",
    "precision": "Positive predictive value, %",
    "npv": "Negative predictive value, %",
    "flagged": "Flagged, %",
    "lr_positive": "Positive likelihood ratio",
    "lr_negative": "Negative likelihood ratio",
    "flagged_per_event": "Flagged per event found",
    "f1_pos": "F1 score",
}
RESAMPLERS = {
    "none": "No resampling",
    "smote": "SMOTE",
    "smoteenn": "SMOTEENN",
    "smote_smoteenn": "SMOTE-SMOTEENN",
    "smote_smoten": "SMOTE-SMOTEN",
}
_PHRASES = {
    "dummy": "the most frequent class",
    "logistic": "logistic regression",
    "balanced_logistic": "class-weighted logistic regression",
    "random_forest": "a random forest",
    "extra_trees": "extra trees",
    "elastic_net": "an elastic net",
    "network": "a neural network",
    "attention": "an attention network",
    "splines": "a spline regression",
    "additive": "an additive logistic model",
    "svm": "a support vector machine",
    "mlp": "a multilayer perceptron",
    "deep_mlp": "a deeper perceptron",
}


def model_name(model: str) -> str:
    """An existing score goes by its column's name."""
    name = model.removeprefix("member:")
    return _MODELS.get(name, name) + " (member)" * (name != model)


def model_phrase(model: str) -> str:
    """As it stands inside a sentence."""
    return _PHRASES.get(model) or _MODELS.get(model) or f"the existing score “{model}”"
