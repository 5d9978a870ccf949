"""A study folder: create it, keep it current, run it."""
