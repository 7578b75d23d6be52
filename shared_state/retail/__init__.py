"""A shop's customer service: customers, products and orders."""
