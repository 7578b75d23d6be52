"""Roles, rules and the handbook that is rendered from them."""
