"""Looking at the data: describe, audit, drift."""
