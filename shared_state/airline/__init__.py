"""An airline's customer service: travellers, flights and reservations."""
