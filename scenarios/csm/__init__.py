"""Worlds and tasks for customer service management."""
