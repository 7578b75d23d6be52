"""The IT service desk's history and its families of tasks."""
