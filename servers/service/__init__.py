"""What the retail and airline servers share."""
