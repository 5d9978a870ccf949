"""The simple model as a stack of one, which is what a model file holds."""

import pandas as pd

from rarestack.baselines import logistic
from rarestack.baselines.classifiers import out_of_fold
from rarestack.encoding.training_set import TrainingSet
from rarestack.scorers.member import Member
from rarestack.stacking.blender import PASS_THROUGH
from rarestack.stacking.fitting import FittedStack
from rarestack.stacking.stack import Stack


def simple_stack(model: logistic.SimpleModel, data: TrainingSet, seed: int) -> FittedStack:
    members = [Member(logistic.NAME, [model.learner])]
    stack = Stack(data.rows.columns, data.reference, members, PASS_THROUGH)
    return FittedStack(stack, out_of_fold(logistic.NAME, data, seed), pd.DataFrame(), data.unused)
