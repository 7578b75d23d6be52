"""HR service delivery: its worlds and its families of tasks."""
