"""Models: from frames to scores."""
