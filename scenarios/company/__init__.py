"""The company: its directory, and the four seeded firms."""
