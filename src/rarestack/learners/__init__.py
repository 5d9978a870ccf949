"""The learners: one contract, a module for each, and their fitting out of fold."""
