"""Confusion counts and the rules that choose a threshold."""
