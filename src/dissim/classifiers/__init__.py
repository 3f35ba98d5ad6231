"""The LNC, the nearest-prototype rules, kernel ridge, and ways to combine them."""
