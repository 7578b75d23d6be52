"""Worlds and families of tasks, with episodes, the grader and the proofs."""
