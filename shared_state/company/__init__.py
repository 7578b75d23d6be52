"""The directory that every business system of a company shares."""
