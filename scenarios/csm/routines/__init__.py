"""What several families share: a situation, what is expected of it, and the solver's way through it."""
