"""The fixed words of the service desk."""

LEVELS = ("low", "medium", "high")
PRIORITIES = ("planning", "low", "moderate", "high", "critical")
TIERS = ("standard", "gold")
CATEGORIES = ("access", "database", "hardware", "network", "security", "software")
HOLD_REASONS = ("awaiting_caller", "awaiting_change", "awaiting_problem", "awaiting_vendor")
RESOLUTION_CODES = ("fixed", "workaround", "no_fault_found", "no_response")
CI_KINDS = ("application", "database", "server", "storage", "network", "printer", "laptop", "phone", "monitor")
DEVICE_KINDS = ("laptop", "phone", "monitor")

OPEN_INCIDENT = ("new", "in_progress", "on_hold")
OPEN_PROBLEM = ("investigating", "known_error")
OPEN_CHANGE = ("draft", "awaiting_approval", "scheduled", "implementing")
BOOKED_CHANGE = ("scheduled", "implementing")
LIVE_SLA = ("running", "paused")
LIVE_CI = ("in_use", "maintenance")

SERVICE_DESK = "Service Desk"
CHANGE_BOARD = "Change Advisory Board"


def priority_of(impact: str, urgency: str) -> str:
    return PRIORITIES[LEVELS.index(impact) + LEVELS.index(urgency)]


def at_least(scale: tuple[str, ...], floor: str) -> tuple[str, ...]:
    """The values of a rising scale from the floor upwards."""
    return scale[scale.index(floor) :]
