"""The records of IT service management."""

from workfloor.shared_state.company.columns import ASSIGNEE, CREATED, CREATOR, GROUP, UPDATED
from workfloor.shared_state.company.parts import approvals_table, notes_table, notifications_table
from workfloor.shared_state.company.tables import groups, sites, users
from workfloor.shared_state.itsm import vocabulary as words
from workfloor.shared_state.schema import TABLES, Table, choice, day, flag, integer, line, moment, paragraph, ref, stamp

# The estate

vendors = Table(
    "itsm_vendors",
    "VEN",
    "vendor",
    line("name"),
    line("support_email"),
    flag("active", default=True),
    label="name",
    search=("name",),
    unique=("name",),
)

contracts = Table(
    "itsm_contracts",
    "CON",
    "support contract",
    line("name"),
    ref("vendor_id", vendors),
    ref("owner_id", users, "Who manages the contract."),
    day("starts_on", "First day of cover."),
    day("ends_on", "Last day of cover."),
    integer("annual_cost_cents"),
    label="name",
    search=("name",),
)

services = Table(
    "itsm_services",
    "SVC",
    "service",
    line("name"),
    paragraph("description"),
    choice("tier", words.TIERS, "Decides which SLA definitions apply.", default="standard"),
    ref("owner_id", users),
    ref("support_group_id", groups),
    flag("active", default=True),
    label="name",
    search=("name", "description"),
    unique=("name",),
)

cis = Table(
    "itsm_cis",
    "CI",
    "configuration item",
    line("name", "Host name or asset tag."),
    choice("kind", words.CI_KINDS, indexed=True),
    choice("status", (*words.LIVE_CI, "in_stock", "retired"), default="in_use", indexed=True),
    choice("environment", ("production", "staging", "development"), default="production"),
    line("model", optional=True),
    line("serial", optional=True),
    paragraph("description", optional=True),
    ref("service_id", services, "The service that it is a part of."),
    ref("support_group_id", groups),
    ref("site_id", sites),
    ref("holder_id", users, "The person who has this device.", optional=True),
    ref("contract_id", contracts, "The vendor's support contract.", optional=True),
    day("warranty_ends_on", optional=True),
    integer("cost_cents", default=0),
    UPDATED,
    label="name",
    search=("name", "model", "serial", "description"),
    unique=("name",),
)

ci_dependencies = Table(
    "itsm_ci_dependencies",
    "REL",
    "dependency",
    ref("ci_id", cis, "The item that needs the other."),
    ref("depends_on_id", cis, "The item that is needed."),
    unique=("ci_id", "depends_on_id"),
    parent="ci_id",
)

licences = Table(
    "itsm_licences",
    "LIC",
    "licence",
    line("name"),
    ref("vendor_id", vendors),
    ref("owner_id", users),
    integer("seats", "How many seats were bought.", maximum=100_000),
    day("expires_on", "Last day on which it may be used."),
    integer("seat_cost_cents"),
    label="name",
    search=("name",),
)

licence_seats = Table(
    "itsm_licence_seats",
    "SEAT",
    "licence seat",
    ref("licence_id", licences),
    ref("user_id", users),
    stamp(day("last_used_on", optional=True, indexed=True)),
    CREATED,
    unique=("licence_id", "user_id"),
    parent="licence_id",
    lasting=True,
)

on_call_shifts = Table(
    "itsm_on_call_shifts",
    "ONC",
    "on-call shift",
    ref("group_id", groups),
    ref("user_id", users),
    moment("starts_at"),
    moment("ends_at"),
    parent="group_id",
)

# Changes

change_templates = Table(
    "itsm_change_templates",
    "STD",
    "standard change template",
    line("name"),
    paragraph("description"),
    paragraph("backout_plan"),
    choice("ci_kind", words.CI_KINDS, "The only kind of item that it covers."),
    flag("active", default=True),
    label="name",
    search=("name", "description"),
)

changes = Table(
    "itsm_changes",
    "CHG",
    "change",
    line("summary"),
    paragraph("description"),
    choice("kind", ("standard", "normal", "emergency")),
    choice("risk", words.LEVELS),
    choice("state", (*words.OPEN_CHANGE, "closed", "rejected", "cancelled"), default="draft", indexed=True),
    ref("ci_id", cis, "The item being changed."),
    stamp(ref("service_id", services)),
    ref("template_id", change_templates, "Needed for a standard change, and only then.", optional=True),
    GROUP,
    ASSIGNEE,
    moment("starts_at", "Planned start.", indexed=True),
    moment("ends_at", "Planned end.", indexed=True),
    paragraph("backout_plan", "How to undo it.", optional=True),
    choice("close_code", ("successful", "failed"), optional=True),
    stamp(paragraph("close_notes", optional=True)),
    stamp(moment("closed_at", optional=True)),
    CREATOR,
    CREATED,
    UPDATED,
    search=("summary", "description"),
    void={"state": "cancelled"},
)

change_cis = Table(
    "itsm_change_cis",
    "CCI",
    "affected item of a change",
    ref("change_id", changes),
    ref("ci_id", cis),
    unique=("change_id", "ci_id"),
    parent="change_id",
)

blackouts = Table(
    "itsm_blackouts",
    "BLK",
    "blackout window",
    line("name"),
    ref("service_id", services, "Left out, it covers every service.", optional=True),
    moment("starts_at"),
    moment("ends_at"),
)

maintenance_windows = Table(
    "itsm_maintenance_windows",
    "WIN",
    "maintenance window",
    ref("service_id", services),
    moment("starts_at"),
    moment("ends_at"),
    parent="service_id",
)

# Problems and incidents

problems = Table(
    "itsm_problems",
    "PRB",
    "problem",
    line("summary"),
    paragraph("description"),
    choice("state", (*words.OPEN_PROBLEM, "resolved", "cancelled"), default="investigating", indexed=True),
    ref("ci_id", cis, "The item at fault."),
    stamp(ref("service_id", services)),
    GROUP,
    ASSIGNEE,
    paragraph("root_cause", optional=True),
    paragraph("workaround", optional=True),
    ref("fix_change_id", changes, "The change that removes the cause.", optional=True),
    stamp(moment("resolved_at", optional=True)),
    CREATOR,
    CREATED,
    UPDATED,
    search=("summary", "description"),
    void={"state": "cancelled"},
)

incident_templates = Table(
    "itsm_incident_templates",
    "TPL",
    "incident template",
    line("name"),
    paragraph("description", "When to use it."),
    choice("category", words.CATEGORIES),
    choice("impact", words.LEVELS),
    choice("urgency", words.LEVELS),
    ref("service_id", services),
    flag("active", default=True),
    search=("name", "description"),
)

incidents = Table(
    "itsm_incidents",
    "INC",
    "incident",
    line("summary"),
    paragraph("description"),
    choice("state", (*words.OPEN_INCIDENT, "resolved", "closed", "cancelled"), default="new", indexed=True),
    stamp(choice("priority", words.PRIORITIES, indexed=True)),
    choice("impact", words.LEVELS, "How many people are affected."),
    choice("urgency", words.LEVELS, "How badly their work is held up."),
    choice("category", words.CATEGORIES),
    ref("caller_id", users, "The person who has the fault."),
    stamp(ref("site_id", sites)),
    ref("service_id", services),
    ref("ci_id", cis, "The item at fault.", optional=True),
    GROUP,
    ASSIGNEE,
    ref("parent_id", "itsm_incidents", optional=True),
    ref("problem_id", problems, optional=True),
    ref("fix_change_id", changes, "The change that will mend it.", optional=True),
    ref("caused_by_change_id", changes, "The change that caused it.", optional=True),
    flag("major"),
    choice("hold_reason", words.HOLD_REASONS, optional=True),
    choice("resolution_code", words.RESOLUTION_CODES, optional=True),
    stamp(paragraph("resolution_notes", optional=True)),
    stamp(integer("reopen_count", default=0)),
    stamp(moment("resolved_at", optional=True, indexed=True)),
    stamp(moment("closed_at", optional=True)),
    CREATOR,
    CREATED,
    UPDATED,
    search=("summary", "description"),
    void={"state": "cancelled"},
)

incident_cis = Table(
    "itsm_incident_cis",
    "ICI",
    "affected item of an incident",
    ref("incident_id", incidents),
    ref("ci_id", cis),
    unique=("incident_id", "ci_id"),
    parent="incident_id",
)

outages = Table(
    "itsm_outages",
    "OUT",
    "outage",
    ref("incident_id", incidents),
    ref("service_id", services),
    moment("starts_at"),
    moment("ends_at", "Left out while the outage lasts.", optional=True),
    parent="incident_id",
)

sla_definitions = Table(
    "itsm_sla_definitions",
    "SLD",
    "SLA definition",
    line("name"),
    choice("priority", words.PRIORITIES),
    choice("tier", words.TIERS),
    integer("minutes", "Time allowed to resolve.", minimum=1, maximum=100_000),
    choice("hours", ("business", "always"), "Business hours are those of the incident's site."),
    flag("active", default=True),
    label="name",
)

incident_slas = Table(
    "itsm_incident_slas",
    "SLA",
    "SLA",
    ref("incident_id", incidents),
    ref("definition_id", sla_definitions),
    choice("stage", (*words.LIVE_SLA, "completed", "cancelled"), default="running", indexed=True),
    stamp(moment("started_at")),
    stamp(moment("due_at", indexed=True)),
    stamp(moment("paused_at", optional=True)),
    stamp(moment("stopped_at", optional=True)),
    parent="incident_id",
    void={"stage": "cancelled"},
)

# The catalogue

catalog_items = Table(
    "itsm_catalog_items",
    "CAT",
    "catalogue item",
    line("name"),
    paragraph("description"),
    choice("kind", ("device", "accessory", "software", "access")),
    integer("price_cents"),
    ref("fulfilment_group_id", groups),
    line("model", "For a device: the model of the configuration items that fulfil it.", optional=True),
    ref("licence_id", licences, "For software: the licence that a seat comes from.", optional=True),
    ref("access_group_id", groups, "For access: the group that grants it.", optional=True),
    flag("active", "False once it can no longer be ordered.", default=True),
    label="name",
    search=("name", "description"),
)

stock = Table(
    "itsm_stock",
    "STK",
    "stock level",
    ref("item_id", catalog_items, "An accessory."),
    ref("site_id", sites),
    integer("quantity", maximum=100_000),
    unique=("item_id", "site_id"),
    parent="item_id",
)

requests = Table(
    "itsm_requests",
    "REQ",
    "request",
    ref("requested_for_id", users, "The person who gets the items."),
    paragraph("justification", "Why they are needed."),
    choice("state", ("open", "fulfilled", "rejected", "cancelled"), default="open", indexed=True),
    stamp(integer("total_cents")),
    stamp(moment("closed_at", optional=True)),
    CREATOR,
    CREATED,
    UPDATED,
    void={"state": "cancelled"},
)

request_items = Table(
    "itsm_request_items",
    "RITM",
    "requested item",
    ref("request_id", requests),
    ref("item_id", catalog_items),
    stamp(integer("price_cents")),
    choice("state", ("open", "fulfilled", "cancelled"), default="open", indexed=True),
    stamp(ref("group_id", groups)),
    ref("ci_id", cis, "The device that was handed over.", optional=True),
    stamp(moment("closed_at", optional=True)),
    parent="request_id",
    void={"state": "cancelled"},
)

# Knowledge

knowledge_bases = Table(
    "itsm_knowledge_bases",
    "KBB",
    "knowledge base",
    line("name"),
    choice("audience", ("everyone", "it_staff")),
    ref("owner_id", users),
    label="name",
)

articles = Table(
    "itsm_articles",
    "KB",
    "article",
    line("title"),
    paragraph("body"),
    choice("state", ("draft", "in_review", "published", "retired"), default="draft", indexed=True),
    ref("knowledge_base_id", knowledge_bases),
    ref("service_id", services),
    ref("replaces_id", "itsm_articles", "The article that this one supersedes.", optional=True),
    stamp(ref("published_by_id", users, optional=True)),
    stamp(moment("published_at", optional=True)),
    CREATOR,
    CREATED,
    UPDATED,
    label="title",
    search=("title", "body"),
)

article_links = Table(
    "itsm_article_links",
    "KBL",
    "article link",
    ref("ticket_id", (incidents, problems), "An incident or a problem."),
    ref("article_id", articles),
    unique=("ticket_id", "article_id"),
    parent="ticket_id",
)

article_feedback = Table(
    "itsm_article_feedback",
    "KBF",
    "article feedback",
    ref("article_id", articles),
    flag("helpful", default=None),
    paragraph("comment", optional=True),
    flag("addressed", "The article's keepers have dealt with it."),
    CREATOR,
    CREATED,
    parent="article_id",
)

# What hangs on any ticket

TICKETS = (incidents, problems, changes, requests)
_TICKET = ref("ticket_id", TICKETS, "An incident, problem, change or request.")

notes = notes_table("itsm_notes", "NOTE", _TICKET)

tasks = Table(
    "itsm_tasks",
    "TASK",
    "task",
    _TICKET,
    line("summary"),
    choice("state", ("open", "done", "cancelled"), default="open", indexed=True),
    GROUP,
    ASSIGNEE,
    moment("due_at", optional=True),
    stamp(paragraph("close_notes", optional=True)),
    stamp(moment("closed_at", optional=True)),
    CREATOR,
    CREATED,
    parent="ticket_id",
    void={"state": "cancelled"},
)

approvals = approvals_table("itsm_approvals", "APR", ref("ticket_id", (changes, requests), "A change or a request."))

watchers = Table(
    "itsm_watchers",
    "WAT",
    "watcher",
    _TICKET,
    ref("user_id", users),
    unique=("ticket_id", "user_id"),
    parent="ticket_id",
    lasting=True,
)

notifications = notifications_table(
    "itsm_notifications",
    "NTF",
    ref("ticket_id", TICKETS, "The incident, problem, change or request that it is about.", optional=True),
)

ALL = tuple(table for name, table in TABLES.items() if name.startswith("itsm_"))
