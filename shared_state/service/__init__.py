"""What retail and airline service share: the call, its record, and the quirks of imported worlds."""
