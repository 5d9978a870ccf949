"""Cleaning, stack and threshold as one object: score, save, load."""
