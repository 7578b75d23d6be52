"""People, groups and places."""

from workfloor.shared_state.schema import Table, choice, day, flag, integer, line, paragraph, ref, stamp

sites = Table(
    "sites",
    "SITE",
    "site",
    line("name"),
    line("country"),
    line("time_zone"),
    integer("opens_hour", "Local hour at which business hours begin, Monday to Friday.", maximum=23),
    integer("closes_hour", "Local hour at which they end.", maximum=23),
    label="name",
    unique=("name",),
)

holidays = Table(
    "holidays",
    "HOL",
    "holiday",
    ref("site_id", sites),
    day("falls_on"),
    line("name"),
    unique=("site_id", "falls_on"),
)

departments = Table(
    "departments",
    "DEP",
    "department",
    line("name"),
    line("cost_centre"),
    ref("head_id", "users", optional=True),
    label="name",
    unique=("name",),
)

users = Table(
    "users",
    "USR",
    "user",
    line("name", "Full name."),
    line("email", "Work address."),
    line("title", "Job title."),
    ref("department_id", departments),
    ref("site_id", sites),
    ref("manager_id", "users", "Line manager.", optional=True),
    choice("employment", ("employee", "contractor"), default="employee"),
    flag("active", "False once the person has left.", default=True, indexed=True),
    flag("vip"),
    day("started_on"),
    stamp(day("left_on", optional=True)),
    day("away_until", "Last day of the person's current absence.", optional=True),
    line("work_phone", optional=True),
    line("home_phone", optional=True),
    label="name",
    search=("name", "email", "title"),
    unique=("email",),
)

groups = Table(
    "groups",
    "GRP",
    "group",
    line("name"),
    choice(
        "kind", ("support", "board", "access", "team"), "A support group works tickets; an access group grants access."
    ),
    paragraph("description"),
    ref("manager_id", users),
    flag("active", default=True),
    flag("restricted", "Membership gives access to something sensitive."),
    label="name",
    search=("name", "description"),
    unique=("name",),
)

group_members = Table(
    "group_members",
    "MEM",
    "group membership",
    ref("group_id", groups),
    ref("user_id", users),
    unique=("group_id", "user_id"),
    parent="group_id",
    lasting=True,
)

role_assignments = Table(
    "role_assignments",
    "ROL",
    "role assignment",
    ref("user_id", users),
    line("server"),
    line("role", indexed=True),
    unique=("user_id", "server"),
    parent="user_id",
    lasting=True,
)

delegations = Table(
    "delegations",
    "DLG",
    "delegation",
    ref("user_id", users, "Whose approvals are handed over."),
    ref("delegate_id", users, "Who decides in their place."),
    day("starts_on", "First day."),
    day("ends_on", "Last day."),
    parent="user_id",
    lasting=True,
)

ALL = (sites, holidays, departments, users, groups, group_members, role_assignments, delegations)
