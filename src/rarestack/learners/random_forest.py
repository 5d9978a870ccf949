"""Breiman's random forest."""

from rarestack.learners.shared.forest import Forest


class RandomForest(Forest):
    regressor = "RandomForestRegressor"
