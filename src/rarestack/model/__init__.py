"""The model that takes raw rows, and its file."""
