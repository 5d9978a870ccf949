"""One thin script for each stage of dvc.yaml: read, call the library, write."""
