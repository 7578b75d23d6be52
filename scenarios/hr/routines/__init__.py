"""What several of HR's families share."""
