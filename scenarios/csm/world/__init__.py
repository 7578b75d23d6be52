"""The customers of a company, and six months of their cases."""
