"""The roles and rules of customer service management."""
