"""Out-of-fold fits, meta-learners, calibration and the fitted stack."""
