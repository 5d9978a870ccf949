"""The settings that decide a model, and the one composition of the steps that fit it."""

from typing import Self

from rarestack.cohort.dataset import Dataset
from rarestack.encoding.training_set import training_set
from rarestack.learners.out_of_fold import train_members
from rarestack.learners.registry import learner_named
from rarestack.settings.sections import RecipeSettings
from rarestack.stacking.fitting import FittedStack, fit_stack
from rarestack.stacking.meta_learners import meta_learner_named


class Recipe(RecipeSettings):
    """It holds only the blocks of the learners that it uses."""

    @classmethod
    def of(cls, settings: RecipeSettings) -> Self:
        chosen = {name: getattr(settings, name) for name in cls.model_fields}
        used = {"learners": settings.stack.learners, "meta_learners": [settings.stack.meta]}
        for section, names in used.items():
            chosen[section] = {name: chosen[section].get(name, {}) for name in names}
        return cls(**chosen)

    def fit(self, dataset: Dataset) -> FittedStack:
        """The steps that the stages `folds`, `train` and `stack` take one at a time."""
        learners = {name: learner_named(name, self.learners[name]) for name in self.stack.learners}
        meta_learner = meta_learner_named(self.stack.meta, self.meta_learners[self.stack.meta])
        data = training_set(dataset, self.training, self.seed)
        trained = train_members(learners, data, self.training, self.preprocess, self.seed)
        features = self.stack.features
        return fit_stack(trained, data, features, meta_learner, self.calibration, self.seed)
