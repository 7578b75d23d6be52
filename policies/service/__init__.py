"""The rules of conduct that retail and airline service share."""
