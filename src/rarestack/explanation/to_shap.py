"""Our attributions as shap's own type. shap takes seconds to import, so only its users do."""

import numpy as np
import pandas as pd
import shap


def shap_explanation(values: pd.DataFrame, base: float, inputs: pd.DataFrame) -> shap.Explanation:
    """shap computes with numbers, so a level is its code in `data`, and its name on display."""
    shown = inputs[values.columns]
    coded = shown.copy()
    for name in shown.select_dtypes(exclude="number"):
        coded[name] = shown[name].rank(method="dense").astype(float) - 1
    return shap.Explanation(
        values.to_numpy(),
        base_values=np.full(len(values), base),
        data=coded.to_numpy(float),
        display_data=shown.to_numpy(object),
        feature_names=list(values.columns),
    )
