"""The HR handbook: roles, values and rules."""
