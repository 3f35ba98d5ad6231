"""Users' files in, one `Dataset` out."""
