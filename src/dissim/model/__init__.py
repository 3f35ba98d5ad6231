"""The default model: its search, its fitting and its file."""
