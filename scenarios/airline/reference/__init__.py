"""The reference solvers. They know the handbook, what the tools return, and what the caller has said."""
