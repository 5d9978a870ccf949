"""NHANES 1999-2018, from the files that CDC publishes."""
