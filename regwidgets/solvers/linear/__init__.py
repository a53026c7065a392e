"""Models that are linear in their weights. Each file is named for its method."""
