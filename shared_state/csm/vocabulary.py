"""The fixed words of customer service. Scales rise from left to right."""

PRIORITIES = ("low", "moderate", "high", "critical")
TIERS = ("bronze", "silver", "gold")
HOURS = ("8x5", "12x6", "24x7")
CATEGORIES = ("technical", "billing", "complaint")
CHANNELS = ("phone", "email", "chat", "portal")
RESOLUTION_CODES = ("fixed", "answered", "replaced", "no_response")
RESPONSIBILITIES = ("account_manager", "support_manager", "billing_specialist")
SLA_KINDS = ("response", "resolution")
CASE_GROUNDS = ("sla_breach", "reopened", "inactivity")

OPEN_CASE = ("new", "in_progress", "awaiting_info")
OPEN_RETURN = ("authorised", "received")
LIVE_SLA = ("running", "paused")
LIVE_CREDIT = ("requested", "issued")
INSTALLED = ("in_use", "in_repair")

FRONT_LINE = "Customer Front Line"
BILLING_DESK = "Customer Billing Desk"
RELATIONS = "Customer Relations"
FIELD_SUPPORT = "Customer Field Support"
DEPARTMENT = "Customer Service"

GOODWILL_DAYS = 90
