"""The HR records of the four companies, and the builder that makes more of them."""
