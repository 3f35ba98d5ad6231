"""Preprocessing steps and features of time series."""
