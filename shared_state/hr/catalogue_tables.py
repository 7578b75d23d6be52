"""How HR is set up: what it offers, who does it, and the calendars and scales that it works to."""

from workfloor.shared_state.company.tables import departments, groups, users
from workfloor.shared_state.hr import vocabulary as words
from workfloor.shared_state.schema import Table, choice, day, flag, integer, line, paragraph, ref

_ACTIVE = flag("active", default=True)
_COUNTRY = line("country", "As the sites spell it. Empty means every country.", optional=True, indexed=True)
_EMPLOYEES_ONLY = flag("employees_only", "Contractors are not eligible.")
_SERVICE_DAYS = integer(
    "min_service_days", "Days since started_on before someone is eligible.", maximum=3650, default=0
)

centres = Table(
    "hr_centres",
    "HCOE",
    "centre of excellence",
    line("name"),
    paragraph("description"),
    label="name",
    unique=("name",),
)

skills = Table("hr_skills", "HSKL", "skill", line("name"), label="name", unique=("name",))

user_skills = Table(
    "hr_user_skills",
    "HUSL",
    "user skill",
    ref("user_id", users),
    ref("skill_id", skills),
    unique=("user_id", "skill_id"),
    parent="user_id",
)

surveys = Table("hr_surveys", "HSRV", "survey", line("name"), line("question"), _ACTIVE, label="name", unique=("name",))

document_types = Table(
    "hr_document_types",
    "HDTY",
    "document type",
    line("name"),
    choice("source", ("employee", "hr"), "Who supplies it. A letter is a document that HR issues."),
    flag("expires", "A document of this type has an expiry day."),
    integer("keep_days", "Days for which it is kept after the person has left.", maximum=5000),
    label="name",
    unique=("name",),
)

services = Table(
    "hr_services",
    "HSVC",
    "HR service",
    line("name"),
    paragraph("description"),
    ref("centre_id", centres),
    choice("kind", words.SERVICE_KINDS, indexed=True),
    choice("asked_by", ("subject", "line_manager", "either", "anyone"), "Who may ask for it."),
    choice("approver", ("none", "line_manager", "department_head", "group_manager"), default="none"),
    _EMPLOYEES_ONLY,
    _SERVICE_DAYS,
    integer("target_days", "Working days in which a case is due.", minimum=1, maximum=90),
    ref("skill_id", skills, "What an assignee must have.", optional=True),
    ref("survey_id", surveys, "The survey that follows a case.", optional=True),
    _ACTIVE,
    label="name",
    search=("name", "description"),
    unique=("name",),
)

routing_rules = Table(
    "hr_routing_rules",
    "HRTE",
    "routing rule",
    integer("rank", "The lowest that fits a case wins.", minimum=1, maximum=9999),
    ref("centre_id", centres),
    ref("service_id", services, "Empty means every service of the centre.", optional=True),
    _COUNTRY,
    ref("group_id", groups, "Where the cases go."),
    _ACTIVE,
    unique=("rank",),
)

escalation_paths = Table(
    "hr_escalation_paths",
    "HESC",
    "escalation path",
    ref("from_group_id", groups),
    ref("to_group_id", groups),
    unique=("from_group_id",),
)

activity_sets = Table(
    "hr_activity_sets",
    "HSET",
    "activity set",
    ref("service_id", services),
    integer("stage", "Its place in the service's order, from 1.", minimum=1, maximum=9),
    line("name"),
    integer("opens_day", "It opens so many days after a case's effective_on; before, if negative.", minimum=-365),
    label="name",
    unique=("service_id", "stage"),
)

activities = Table(
    "hr_activities",
    "HACT",
    "activity",
    ref("set_id", activity_sets),
    line("summary"),
    choice("owner", ("subject", "line_manager", "group"), "Who gets the task."),
    ref("group_id", groups, "For the owner `group`.", optional=True),
    flag("required", default=True),
    integer("due_day", "It is due so many days after the case's effective_on.", minimum=-365, maximum=365),
    ref("document_type_id", document_types, "The document that the task is to collect.", optional=True),
    _COUNTRY,
    choice("work_location", words.WORK_LOCATIONS, "Empty means everyone.", optional=True),
    _ACTIVE,
    parent="set_id",
)

grades = Table(
    "hr_grades",
    "HGRD",
    "grade",
    line("name"),
    integer("band_min_cents", "The least yearly salary."),
    integer("band_max_cents", "The greatest."),
    label="name",
    unique=("name",),
)

pay_runs = Table(
    "hr_pay_runs",
    "HRUN",
    "pay run",
    line("name"),
    line("country", indexed=True),
    day("cutoff_on", "The last day on which it takes changes."),
    day("pays_on"),
    label="name",
    unique=("country", "pays_on"),
)

benefit_plans = Table(
    "hr_benefit_plans",
    "HPLN",
    "benefit plan",
    line("name"),
    choice("kind", ("medical", "dental", "pension")),
    line("country", indexed=True),
    flag("covers_dependants", "Without this, the only cover is single."),
    _ACTIVE,
    label="name",
    unique=("name",),
)

leave_types = Table(
    "hr_leave_types",
    "HLVT",
    "leave type",
    line("name"),
    choice("kind", words.LEAVE_KINDS),
    flag("has_balance", "It is drawn from a yearly balance."),
    flag("needs_approval", default=True),
    _EMPLOYEES_ONLY,
    _SERVICE_DAYS,
    label="name",
    unique=("kind",),
)

leave_freezes = Table(
    "hr_leave_freezes",
    "HFRZ",
    "leave freeze",
    line("name"),
    ref("department_id", departments),
    day("starts_on", "First day."),
    day("ends_on", "Last day."),
)
