"""Attributions and their clusters."""
