"""The `Dataset`, the kinds of object, their store, and the built-in data sets."""
