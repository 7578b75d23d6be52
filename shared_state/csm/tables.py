"""The records of customer service management."""

from workfloor.shared_state.company.columns import ASSIGNEE, CREATED, CREATOR, GROUP, UPDATED
from workfloor.shared_state.company.parts import approvals_table, notes_table, notifications_table
from workfloor.shared_state.company.tables import groups, sites, users
from workfloor.shared_state.csm import vocabulary as words
from workfloor.shared_state.schema import TABLES, Table, choice, day, flag, integer, line, moment, paragraph, ref, stamp

# Customers

accounts = Table(
    "csm_accounts",
    "ACCT",
    "account",
    line("name"),
    choice("kind", ("customer", "partner"), default="customer"),
    line("domain", "What follows the @ in its people's email addresses."),
    ref("parent_id", "csm_accounts", "The account of which it is a subsidiary.", optional=True),
    ref("site_id", sites, "Our site that serves it."),
    flag("key_account"),
    flag("credit_hold", "It owes money, and gets nothing more that is charged for."),
    integer("revenue_cents", "What it spent with us last year.", default=0),
    flag("active", default=True),
    label="name",
    search=("name", "domain"),
    unique=("name",),
)

_ACCOUNT = ref("account_id", accounts)

locations = Table(
    "csm_locations",
    "LOCN",
    "location",
    _ACCOUNT,
    line("name"),
    line("address"),
    label="name",
    search=("name", "address"),
    unique=("account_id", "name"),
    parent="account_id",
)

contacts = Table(
    "csm_contacts",
    "CTC",
    "contact",
    _ACCOUNT,
    line("name", "Full name."),
    line("title", "Job title."),
    line("email"),
    line("phone", optional=True),
    flag("is_admin", "They speak for the account, and manage its contacts."),
    flag("is_primary", "They are the account's main contact."),
    flag("active", "False once they have left the account.", default=True),
    label="name",
    search=("name", "email", "title"),
    unique=("account_id", "email"),
    parent="account_id",
    lasting=True,
)

_AUTHOR = stamp(ref("created_by_id", (users, contacts)))

registrations = Table(
    "csm_registrations",
    "RGN",
    "registration",
    _ACCOUNT,
    line("name"),
    line("title"),
    line("email"),
    choice("state", ("pending", "approved", "rejected"), default="pending", indexed=True),
    stamp(moment("decided_at", optional=True)),
    CREATED,
    parent="account_id",
)

team_members = Table(
    "csm_team_members",
    "ACTM",
    "account team member",
    _ACCOUNT,
    choice("responsibility", words.RESPONSIBILITIES),
    ref("user_id", users),
    unique=("account_id", "responsibility"),
    parent="account_id",
)

partnerships = Table(
    "csm_partnerships",
    "PTNR",
    "partnership",
    ref("account_id", accounts, "The customer."),
    ref("partner_id", accounts, "The partner that may report faults for it."),
    day("starts_on", "First day."),
    day("ends_on", "Last day."),
    parent="account_id",
    lasting=True,
)

handling_notes = Table(
    "csm_handling_notes",
    "SHN",
    "special handling note",
    _ACCOUNT,
    paragraph("text"),
    day("expires_on", "Last day on which it applies."),
    CREATOR,
    CREATED,
    parent="account_id",
)

# What they have, and what they are owed

products = Table(
    "csm_products",
    "PDT",
    "product",
    line("name"),
    paragraph("description"),
    ref("support_group_id", groups),
    integer("warranty_days", maximum=10_000),
    integer("cost_cents", "What one costs us."),
    ref("successor_id", "csm_products", "The product that takes its place.", optional=True),
    flag("active", "False once it is discontinued.", default=True),
    label="name",
    search=("name", "description"),
    unique=("name",),
)

assets = Table(
    "csm_assets",
    "AST",
    "asset",
    line("serial"),
    ref("product_id", products),
    choice("status", ("in_stock", *words.INSTALLED, "retired"), default="in_use", indexed=True),
    ref("account_id", accounts, "Empty while it is in our stock.", optional=True),
    ref("location_id", locations, optional=True),
    ref("contact_id", contacts, "The customer's person who looks after it.", optional=True),
    stamp(day("installed_on", optional=True)),
    stamp(day("warranty_ends_on", "Last day of its warranty.", optional=True)),
    label="serial",
    search=("serial",),
    unique=("serial",),
)

contracts = Table(
    "csm_contracts",
    "CTR",
    "contract",
    line("name"),
    _ACCOUNT,
    choice("state", ("draft", "active", "suspended", "ended"), default="draft", indexed=True),
    day("starts_on", "First day of cover."),
    day("ends_on", "Last day of cover.", indexed=True),
    integer("monthly_fee_cents"),
    flag("covers_subsidiaries", "It also covers the accounts below this one, at any depth."),
    flag("listed_assets_only", "It covers only the assets that are listed on it."),
    ref("renews_id", "csm_contracts", "The contract that this one follows.", optional=True),
    label="name",
    search=("name",),
)

entitlements = Table(
    "csm_entitlements",
    "ENTL",
    "entitlement",
    ref("contract_id", contracts),
    line("name"),
    choice("tier", words.TIERS),
    choice("hours", words.HOURS, "When its SLA clocks run."),
    ref("product_id", products, "Left out, it covers every product.", optional=True),
    integer("monthly_cap", "The most cases in a calendar month. 0 means no cap.", maximum=10_000, default=0),
    flag("active", default=True),
    label="name",
    parent="contract_id",
    void={"active": False},
)

covered_assets = Table(
    "csm_covered_assets",
    "CVA",
    "listing of an asset on a contract",
    ref("contract_id", contracts),
    ref("asset_id", assets),
    unique=("contract_id", "asset_id"),
    parent="contract_id",
)

# Cases

cases = Table(
    "csm_cases",
    "CS",
    "case",
    line("summary"),
    paragraph("description"),
    choice("state", (*words.OPEN_CASE, "resolved", "closed", "cancelled"), default="new", indexed=True),
    choice("category", words.CATEGORIES),
    choice("priority", words.PRIORITIES, default="moderate", indexed=True),
    stamp(choice("channel", words.CHANNELS, "How it was reported.", default="phone")),
    ref("account_id", accounts, "The customer that it is for."),
    ref("contact_id", contacts, "The person who reported it, and whom we answer."),
    ref("asset_id", assets, "Needed for a technical case, and only then.", optional=True),
    stamp(ref("product_id", products, optional=True)),
    ref("entitlement_id", entitlements, "The entitlement under which it is worked.", optional=True),
    flag("billable", "The customer pays for the work."),
    GROUP,
    ASSIGNEE,
    choice("major_state", ("proposed", "accepted", "rejected"), optional=True, indexed=True),
    ref("parent_id", "csm_cases", "The major case of which it is a child.", optional=True),
    choice("resolution_code", words.RESOLUTION_CODES, optional=True),
    stamp(paragraph("resolution_notes", optional=True)),
    stamp(integer("reopen_count", default=0)),
    stamp(moment("responded_at", optional=True)),
    stamp(moment("resolved_at", optional=True, indexed=True)),
    stamp(moment("closed_at", optional=True)),
    _AUTHOR,
    CREATED,
    UPDATED,
    search=("summary", "description"),
    void={"state": "cancelled"},
)

_CASE = ref("case_id", cases)
_SUBJECT = ref("record_id", (cases, accounts), "The case or the account that it is about.")

notes = notes_table("csm_notes", "CMT", _CASE, _AUTHOR)
notifications = notifications_table(
    "csm_notifications", "MSG", _SUBJECT, ref("recipient_id", (users, contacts), "One of our people, or a contact.")
)

tasks = Table(
    "csm_tasks",
    "CSTK",
    "task",
    _CASE,
    line("summary"),
    choice("state", ("open", "done", "cancelled"), default="open", indexed=True),
    GROUP,
    ASSIGNEE,
    stamp(paragraph("close_notes", optional=True)),
    stamp(moment("closed_at", optional=True)),
    CREATOR,
    CREATED,
    parent="case_id",
    void={"state": "cancelled"},
)

watchers = Table(
    "csm_watchers",
    "WCH",
    "watcher",
    _CASE,
    ref("contact_id", contacts),
    unique=("case_id", "contact_id"),
    parent="case_id",
    lasting=True,
)

interactions = Table(
    "csm_interactions",
    "IMS",
    "interaction",
    choice("channel", words.CHANNELS[:-1]),
    ref("contact_id", contacts, "Who got in touch."),
    paragraph("text", "What they said."),
    choice("state", ("open", "closed"), default="open", indexed=True),
    ref("assignee_id", users, "Who is to deal with it."),
    ref("case_id", cases, "The case that it led to, or was about.", optional=True),
    stamp(moment("closed_at", optional=True)),
    CREATED,
    search=("text",),
)

escalations = Table(
    "csm_escalations",
    "ESCL",
    "escalation",
    _SUBJECT,
    choice("reason", (*words.CASE_GROUNDS, "account_at_risk")),
    paragraph("justification"),
    ref("owner_id", users, "Who sees it through."),
    choice("state", ("open", "closed"), default="open", indexed=True),
    stamp(paragraph("close_notes", optional=True)),
    stamp(moment("closed_at", optional=True)),
    CREATOR,
    CREATED,
    parent="record_id",
    lasting=True,
)

surveys = Table(
    "csm_surveys",
    "CSAT",
    "survey response",
    _CASE,
    integer("score", "From 1, very dissatisfied, to 5, very satisfied.", minimum=1, maximum=5),
    paragraph("comment", optional=True),
    stamp(ref("created_by_id", contacts)),
    CREATED,
    unique=("case_id",),
    parent="case_id",
)

sla_definitions = Table(
    "csm_sla_definitions",
    "SDF",
    "SLA definition",
    line("name"),
    choice("kind", words.SLA_KINDS),
    choice("priority", words.PRIORITIES),
    choice("tier", words.TIERS),
    integer("minutes", "Time allowed, within the entitlement's hours.", minimum=1, maximum=100_000),
    flag("pauses", "Its clock is to be paused while the case awaits information."),
    flag("active", default=True),
    label="name",
)

case_slas = Table(
    "csm_case_slas",
    "CSLA",
    "SLA",
    _CASE,
    ref("definition_id", sla_definitions),
    stamp(choice("kind", words.SLA_KINDS)),
    stamp(choice("hours", words.HOURS)),
    choice("stage", (*words.LIVE_SLA, "completed", "cancelled"), default="running", indexed=True),
    stamp(moment("started_at")),
    stamp(moment("due_at", indexed=True)),
    stamp(moment("paused_at", optional=True)),
    stamp(moment("stopped_at", optional=True)),
    parent="case_id",
    void={"stage": "cancelled"},
)

# Remedies

_CHARGEABLE = flag("chargeable", "The customer pays for it.", default=None)

returns = Table(
    "csm_returns",
    "RMA",
    "return",
    _CASE,
    stamp(ref("asset_id", assets)),
    choice("kind", ("repair", "replacement")),
    _CHARGEABLE,
    choice("state", (*words.OPEN_RETURN, "completed", "cancelled"), default="authorised", indexed=True),
    ref("replacement_id", assets, "The asset that the customer got in its place.", optional=True),
    stamp(moment("closed_at", optional=True)),
    CREATOR,
    CREATED,
    parent="case_id",
    void={"state": "cancelled"},
)

visits = Table(
    "csm_visits",
    "WKO",
    "visit",
    _CASE,
    ref("technician_id", users),
    day("visit_on", indexed=True),
    _CHARGEABLE,
    choice("state", ("booked", "done", "cancelled"), default="booked", indexed=True),
    stamp(paragraph("close_notes", optional=True)),
    stamp(moment("closed_at", optional=True)),
    CREATOR,
    CREATED,
    parent="case_id",
    void={"state": "cancelled"},
)

credits = Table(
    "csm_credits",
    "CRD",
    "credit",
    _CASE,
    stamp(_ACCOUNT),
    choice("kind", ("sla_breach", "goodwill")),
    integer("amount_cents", minimum=1, maximum=10**9),
    paragraph("reason"),
    choice("state", (*words.LIVE_CREDIT, "rejected", "cancelled"), default="requested", indexed=True),
    stamp(moment("closed_at", optional=True)),
    CREATOR,
    CREATED,
    parent="case_id",
    void={"state": "cancelled"},
)

approvals = approvals_table("csm_approvals", "APV", ref("credit_id", credits))

# Knowledge

articles = Table(
    "csm_articles",
    "KA",
    "article",
    line("title"),
    paragraph("body"),
    choice("state", ("draft", "in_review", "published", "retired"), default="draft", indexed=True),
    choice("audience", ("customers", "internal")),
    ref("product_id", products),
    ref("replaces_id", "csm_articles", "The article that this one supersedes.", optional=True),
    stamp(ref("published_by_id", users, optional=True)),
    stamp(moment("published_at", optional=True)),
    CREATOR,
    CREATED,
    UPDATED,
    label="title",
    search=("title", "body"),
)

article_links = Table(
    "csm_article_links",
    "KAL",
    "article link",
    _CASE,
    ref("article_id", articles),
    unique=("case_id", "article_id"),
    parent="case_id",
)

ALL = tuple(table for name, table in TABLES.items() if name.startswith("csm_"))
