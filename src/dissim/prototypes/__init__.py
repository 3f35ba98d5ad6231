"""Editing, condensing and the selection of prototypes."""
