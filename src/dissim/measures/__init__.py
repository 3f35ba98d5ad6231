"""One module a measure, one registry, one tiled driver."""
