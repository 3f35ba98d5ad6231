"""Splits, learning curves, statistics and diagnostics."""
