"""Binarising, normalising and contours."""
