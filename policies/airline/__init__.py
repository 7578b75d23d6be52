"""The airline handbook."""
