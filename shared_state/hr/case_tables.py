"""Cases and leave, with all that hangs on them."""

from workfloor.shared_state.company.columns import ASSIGNEE, CREATED, CREATOR, GROUP, UPDATED
from workfloor.shared_state.company.parts import approvals_table, notes_table, notifications_table
from workfloor.shared_state.company.tables import departments, groups, sites, users
from workfloor.shared_state.hr import catalogue_tables as catalogue
from workfloor.shared_state.hr import vocabulary as words
from workfloor.shared_state.schema import Table, choice, day, flag, integer, line, moment, paragraph, ref, stamp

cases = Table(
    "hr_cases",
    "HRC",
    "case",
    line("summary"),
    paragraph("description"),
    ref("service_id", catalogue.services),
    ref("subject_id", users, "The person whom it is about."),
    ref("opened_for_id", users, "The person who asked for it."),
    choice("state", words.CASE_STATES, default="ready", indexed=True),
    choice("priority", ("normal", "high"), default="normal"),
    GROUP,
    ASSIGNEE,
    flag("restricted", indexed=True),
    flag("escalated"),
    day("effective_on", "The first day, last day, day of the change or day of the life event.", optional=True),
    integer("claimed_cents", "For a claim, the sum asked for.", maximum=10**7, default=0),
    stamp(day("due_on", indexed=True)),
    choice("suspend_reason", words.SUSPEND_REASONS, optional=True),
    stamp(moment("suspended_at", optional=True)),
    stamp(paragraph("resolution", "What was done. The person it was opened for reads it.", optional=True)),
    stamp(moment("resolved_at", optional=True, indexed=True)),
    stamp(moment("closed_at", optional=True)),
    stamp(integer("reopen_count", default=0)),
    CREATOR,
    CREATED,
    UPDATED,
    search=("summary", "description"),
)

_CASE = ref("case_id", cases)

case_readers = Table(
    "hr_case_readers",
    "HRDR",
    "case reader",
    _CASE,
    ref("user_id", users),
    unique=("case_id", "user_id"),
    parent="case_id",
    lasting=True,
)

case_parties = Table(
    "hr_case_parties",
    "HPTY",
    "involved party",
    _CASE,
    ref("user_id", users),
    choice("part", words.PARTS),
    unique=("case_id", "user_id"),
    parent="case_id",
)

launches = Table(
    "hr_launches",
    "HLCH",
    "launched activity set",
    _CASE,
    ref("set_id", catalogue.activity_sets),
    CREATED,
    unique=("case_id", "set_id"),
    parent="case_id",
    lasting=True,
)

tasks = Table(
    "hr_tasks",
    "HRT",
    "task",
    _CASE,
    line("summary"),
    choice("state", ("open", "done", "cancelled"), default="open", indexed=True),
    flag("required", default=True),
    ref(
        "group_id", groups, "The HR group that does it. Empty for an employee's or a manager's own task.", optional=True
    ),
    ASSIGNEE,
    day("due_on", optional=True, indexed=True),
    ref("document_type_id", catalogue.document_types, "The document that it is to collect.", optional=True),
    stamp(ref("set_id", catalogue.activity_sets, optional=True)),
    stamp(paragraph("close_notes", optional=True)),
    stamp(moment("closed_at", optional=True)),
    CREATOR,
    CREATED,
    parent="case_id",
    void={"state": "cancelled"},
)

job_changes = Table(
    "hr_job_changes",
    "HJOB",
    "job change",
    _CASE,
    line("title", "The new job title."),
    ref("manager_id", users, "The new line manager."),
    ref("department_id", departments),
    ref("site_id", sites),
    choice("state", ("planned", "applied", "dropped"), default="planned"),
    stamp(ref("from_manager_id", users)),
    CREATED,
    unique=("case_id",),
    parent="case_id",
)

survey_invitations = Table(
    "hr_survey_invitations",
    "HINV",
    "survey invitation",
    _CASE,
    ref("survey_id", catalogue.surveys),
    ref("user_id", users),
    choice("state", ("sent", "answered"), default="sent"),
    integer("score", "From 1, the worst, to 5. It is 0 until answered.", maximum=5, default=0),
    stamp(paragraph("comment", optional=True)),
    CREATED,
    unique=("case_id",),
    parent="case_id",
    lasting=True,
)

leave_balances = Table(
    "hr_leave_balances",
    "HBAL",
    "leave balance",
    ref("user_id", users),
    ref("type_id", catalogue.leave_types),
    integer("year", minimum=2000, maximum=2099),
    integer("entitled_days", maximum=60),
    stamp(integer("adjusted_days", minimum=-366, default=0)),
    stamp(integer("approved_days", default=0)),
    stamp(integer("pending_days", default=0)),
    stamp(integer("available_days", "Entitled and adjusted, less approved and pending.", minimum=-366, default=0)),
    unique=("user_id", "type_id", "year"),
    parent="user_id",
)

leave_adjustments = Table(
    "hr_leave_adjustments",
    "HADJ",
    "leave adjustment",
    ref("balance_id", leave_balances),
    integer("days", "Negative to take days away.", minimum=-60, maximum=60),
    choice("reason", ("carry_over", "payout", "correction")),
    CREATOR,
    CREATED,
    parent="balance_id",
    lasting=True,
)

leave_requests = Table(
    "hr_leave_requests",
    "HLV",
    "leave request",
    ref("user_id", users, "Who takes the leave."),
    ref("type_id", catalogue.leave_types),
    day("starts_on", "First day.", indexed=True),
    day("ends_on", "Last day.", indexed=True),
    stamp(integer("days", "The working days in it.")),
    choice("state", (*words.BOOKED_LEAVE, "rejected", "cancelled"), default="pending", indexed=True),
    stamp(line("note", optional=True)),
    CREATOR,
    CREATED,
    parent="user_id",
    void={"state": "cancelled"},
)

TICKETS = (cases, leave_requests)
_TICKET = ref("ticket_id", TICKETS, "A case or a leave request.")

approvals = approvals_table("hr_approvals", "HAPR", _TICKET)
notes = notes_table("hr_notes", "HNTE", _TICKET)
notifications = notifications_table("hr_notifications", "HNTF", _TICKET)

articles = Table(
    "hr_articles",
    "HKB",
    "article",
    line("title"),
    paragraph("body"),
    choice("state", ("draft", "in_review", "published", "retired"), default="draft", indexed=True),
    choice("audience", ("everyone", "hr"), "Only HR staff read an article for hr."),
    ref("service_id", catalogue.services),
    line("country", "As the sites spell it. Empty means every country.", optional=True),
    ref("replaces_id", "hr_articles", "The article that this one supersedes.", optional=True),
    stamp(ref("published_by_id", users, optional=True)),
    stamp(moment("published_at", optional=True)),
    CREATOR,
    CREATED,
    UPDATED,
    label="title",
    search=("title", "body"),
)

article_links = Table(
    "hr_article_links",
    "HKBL",
    "article link",
    _CASE,
    ref("article_id", articles),
    unique=("case_id", "article_id"),
    parent="case_id",
)
