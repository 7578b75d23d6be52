"""The service desk's seeded history, and the builder that makes both it and what tasks plant in it."""
