"""Classifiers on dissimilarities, their combiners, and the end-to-end model."""
