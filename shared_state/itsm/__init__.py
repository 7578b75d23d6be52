"""The tables of IT service management, and the queries that its rules and tools share."""
