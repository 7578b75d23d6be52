"""The IT service desk's roles and rules."""
