"""The one composition of the steps that fit a stack, and its cross-validation."""
