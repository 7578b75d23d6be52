"""The roles of each company server."""

ROLES = {
    "itsm": ("employee", "agent", "manager", "admin"),
    "csm": ("customer", "agent", "manager", "admin"),
    "hr": ("employee", "line_manager", "agent", "manager", "admin"),
}
