"""The retail handbook."""
