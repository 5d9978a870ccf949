"""Fitted functions from inputs to log-odds: all that a model file needs to score and explain."""
