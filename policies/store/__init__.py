"""The store's roles, and the platform's terms in words."""
