"""Errors, files, threads and compilation: what every other package needs."""
