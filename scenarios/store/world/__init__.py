"""A seeded shop: its suppliers and their designs, and eighteen months of trade."""
