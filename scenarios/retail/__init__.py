"""Our own retail worlds and tasks."""
