"""Storage, the clock, ids and the logs, with each domain's tables and shared queries."""
