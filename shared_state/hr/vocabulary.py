"""The fixed words of HR service delivery."""

import re

SERVICE_KINDS = (
    "question",
    "letter",
    "bank",
    "tax",
    "pay",
    "claim",
    "benefits",
    "health",
    "concern",
    "onboarding",
    "transfer",
    "offboarding",
)
LIFECYCLE = ("onboarding", "transfer", "offboarding")
DATED_KINDS = (*LIFECYCLE, "pay", "benefits")
"""The kinds of service whose cases need an effective day."""

WORKABLE_CASE = ("ready", "in_progress")
OPEN_CASE = (*WORKABLE_CASE, "awaiting_approval", "suspended")
CASE_STATES = (*OPEN_CASE, "resolved", "closed", "rejected", "cancelled")
SUSPEND_REASONS = ("awaiting_employee", "awaiting_document", "awaiting_third_party")
PARTS = ("complainant", "respondent", "witness")

LEAVE_KINDS = ("annual", "study", "sick", "compassionate", "parental", "unpaid")
BOOKED_LEAVE = ("pending", "approved")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday")
WORK_LOCATIONS = ("office", "hybrid", "remote")
COVERS = ("single", "couple", "family")
PAID_DAYS = 260
"""A salary is the pay for this many days."""

CONDITIONS = (
    "anxiety",
    "arthritis",
    "asthma",
    "depression",
    "diabetes",
    "dyslexia",
    "epilepsy",
    "hypertension",
    "migraine",
    "pneumonia",
    "sciatica",
    "tinnitus",
)
ACCOUNT_NUMBER = re.compile(r"[A-Z]{2}\d{2}( \d{4}){3}")
"""Such as `GB29 4410 7731 0952`."""
TAX_NUMBER = re.compile(r"\d{3}-\d{3}-\d{3}[A-Z]")

STAFF_ROLES = ("agent", "manager", "admin")
SERVICE_CENTRE = "HR Service Centre"
EMPLOYEE_RELATIONS = "Employee Relations"
SICK_NOTE = "Sick note"
TAX_FORM = "Tax form"
