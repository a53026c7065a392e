"""Models that are a weighted sum of kernel functions, one for each training row."""
