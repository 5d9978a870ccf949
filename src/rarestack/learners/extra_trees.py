"""Extremely randomised trees."""

from rarestack.learners.forest import Forest


class ExtraTrees(Forest):
    regressor = "ExtraTreesRegressor"
