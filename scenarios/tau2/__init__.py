"""τ²-bench's retail and airline tasks, imported from its data files and graded by its verdict."""
