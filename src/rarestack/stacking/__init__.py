"""Meta-features, meta-learners, calibration and the fitted stack."""
