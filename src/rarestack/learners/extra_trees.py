"""Extremely randomised trees."""

from rarestack.learners.shared.forest import Forest


class ExtraTrees(Forest):
    regressor = "ExtraTreesRegressor"
