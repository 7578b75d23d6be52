"""What HR holds on each person. Pay, bank, tax and health have a table each, so that a role can be kept from them."""

from workfloor.shared_state.company.columns import CREATED, CREATOR
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import catalogue_tables as catalogue
from workfloor.shared_state.hr import vocabulary as words
from workfloor.shared_state.hr.case_tables import cases
from workfloor.shared_state.schema import Table, choice, day, flag, integer, line, ref, stamp

_PERSON = ref("user_id", users)
_CASE = ref("case_id", cases, optional=True)

profiles = Table(
    "hr_profiles",
    "HPRF",
    "HR profile",
    _PERSON,
    ref("grade_id", catalogue.grades),
    choice("work_location", words.WORK_LOCATIONS),
    choice("rest_day", words.WEEKDAYS, "The weekday off of someone who works four days.", optional=True),
    day("probation_ends_on", "Last day of probation.", indexed=True),
    day("last_day_on", "The last day of someone who is leaving or has left.", optional=True, indexed=True),
    unique=("user_id",),
    parent="user_id",
)

personal_details = Table(
    "hr_personal_details",
    "HPRS",
    "personal details record",
    _PERSON,
    line("home_address"),
    line("personal_email"),
    day("born_on"),
    unique=("user_id",),
    parent="user_id",
)

emergency_contacts = Table(
    "hr_emergency_contacts",
    "HEMC",
    "emergency contact",
    _PERSON,
    line("name"),
    line("phone"),
    unique=("user_id", "name"),
    parent="user_id",
)

dependants = Table(
    "hr_dependants",
    "HDEP",
    "dependant",
    _PERSON,
    line("name"),
    choice("relation", ("partner", "child")),
    unique=("user_id", "name"),
    parent="user_id",
)

enrolments = Table(
    "hr_enrolments",
    "HENR",
    "benefit enrolment",
    _PERSON,
    ref("plan_id", catalogue.benefit_plans),
    choice("cover", words.COVERS),
    choice("state", ("active", "ended"), default="active", indexed=True),
    stamp(day("started_on")),
    stamp(day("ended_on", optional=True)),
    parent="user_id",
    void={"state": "ended"},
)

documents = Table(
    "hr_documents",
    "HDOC",
    "document",
    _PERSON,
    ref("type_id", catalogue.document_types),
    choice("state", ("requested", "submitted", "verified", "rejected", "issued", "purged"), indexed=True),
    stamp(line("file_name", optional=True)),
    line("name_shown", "The person's name as the document gives it.", optional=True),
    day("expires_on", "The last day on which it is valid.", optional=True, indexed=True),
    day("due_on", "The day by which a requested document is wanted.", optional=True),
    _CASE,
    line("addressee", "To whom a letter is written.", optional=True),
    flag("shows_pay", "The letter states the salary."),
    flag("legal_hold"),
    stamp(ref("reviewed_by_id", users, optional=True)),
    CREATOR,
    CREATED,
    parent="user_id",
    lasting=True,
)

salaries = Table(
    "hr_salaries",
    "HSAL",
    "salary record",
    _PERSON,
    integer("salary_cents", "For a year.", minimum=1_000_000, maximum=10**8),
    stamp(integer("previous_cents", "The salary when this one was proposed.", default=0)),
    stamp(day("effective_on")),
    choice("state", ("proposed", "current", "past", "dropped"), default="proposed", indexed=True),
    _CASE,
    ref("pay_run_id", catalogue.pay_runs, "The first run to pay it.", optional=True),
    parent="user_id",
    void={"state": "dropped"},
)

payments = Table(
    "hr_payments",
    "HPMT",
    "payment",
    _PERSON,
    ref("case_id", cases),
    choice("kind", ("claim", "leave_payout")),
    integer("amount_cents", minimum=1, maximum=10**7),
    ref("pay_run_id", catalogue.pay_runs),
    CREATOR,
    CREATED,
    unique=("case_id",),
    parent="user_id",
    lasting=True,
)

bank_accounts = Table(
    "hr_bank_accounts",
    "HBNK",
    "bank account",
    _PERSON,
    line("bank_name"),
    line("account_number", "Two letters and fourteen digits, in four groups."),
    choice("state", ("pending", "current", "past", "dropped"), default="pending", indexed=True),
    _CASE,
    ref("pay_run_id", catalogue.pay_runs, "The first run to pay into it.", optional=True),
    stamp(ref("entered_by_id", users)),
    stamp(day("entered_on")),
    parent="user_id",
    void={"state": "dropped"},
)

tax_records = Table(
    "hr_tax_records",
    "HTAX",
    "tax record",
    _PERSON,
    line("tax_number", "Three groups of three digits, joined by hyphens, then a letter."),
    choice("filing_status", ("single", "joint", "head_of_household")),
    unique=("user_id",),
    parent="user_id",
)

health_records = Table(
    "hr_health_records",
    "HMED",
    "health record",
    _PERSON,
    ref("case_id", cases),
    choice("condition", words.CONDITIONS),
    line("adjustment", "What is changed at work."),
    day("review_on"),
    CREATOR,
    CREATED,
    parent="user_id",
    lasting=True,
)
