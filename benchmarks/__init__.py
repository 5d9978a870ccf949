"""Benchmarks. Every ratio comes from one run on one machine; see docs/benchmarks.md."""
