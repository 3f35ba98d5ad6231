"""Preprocessing steps and features of images of ink."""
