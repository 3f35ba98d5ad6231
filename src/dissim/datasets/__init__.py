"""Files and downloads in, one Dataset out."""
