"""Attribute the stack's log-odds for a seeded sample of validation rows."""

from rarestack.explanation.sample import explain_sample
from rarestack.settings.sections import Explain
from stages import store


def run(seed: int, explain: Explain) -> None:
    stack, train = store.load("stack/stack.joblib").stack, store.load_dataset("split/train")
    validation = store.load_dataset("split/validation")
    store.save("explanation.joblib", explain_sample(stack, train, validation, explain, seed))
