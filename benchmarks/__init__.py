"""Timings beside plain transformers. docs/performance.md has the results."""
