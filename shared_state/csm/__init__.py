"""The tables of customer service management, and the queries that its rules and tools share."""
