"""The generators of our own airlines, which make both their history and what a task plants."""
