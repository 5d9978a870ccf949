"""Breiman's random forest."""

from rarestack.learners.forest import Forest


class RandomForest(Forest):
    regressor = "RandomForestRegressor"
