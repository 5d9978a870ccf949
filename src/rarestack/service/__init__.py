"""`rarestack serve`: a model over HTTP, and its risk calculator."""
