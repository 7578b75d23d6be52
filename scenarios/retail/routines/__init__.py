"""What the retail solvers share. They go by the tools and what the caller has said, and nothing else."""
