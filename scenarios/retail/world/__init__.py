"""The generators and word lists that make a shop, and that plant its tasks."""
