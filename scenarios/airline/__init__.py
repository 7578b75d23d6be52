"""Our own airline worlds and tasks."""
