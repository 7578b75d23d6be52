"""What retail and airline families share: the caller, the solver's phone, and their proofs."""
