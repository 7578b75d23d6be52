"""Who may do what on the service desk."""

from workfloor.policies.company.scopes import MY_GROUPS, OWN_DELEGATIONS
from workfloor.policies.itsm.values import ItsmValues
from workfloor.policies.roles import EVERY_ROW, Permission, Role, Scope
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import SERVICE_DESK

BROWSE = Permission("read the directory, services, the catalogue and articles")
SELF_SERVICE = Permission(
    "log, comment on, reopen and cancel incidents; order from the catalogue; ask for approvals; decide the "
    "approvals addressed to them, and no others; delegate approvals; give feedback on articles"
)
READ_IT = Permission("read all IT records")
WORK_TICKETS = Permission("work incidents, SLAs, problems, changes and tasks; add work notes; send notifications")
FULFIL = Permission("fulfil requests; issue and take back devices; allocate and release licence seats")
KEEP_CIS = Permission("add and edit configuration items and their dependencies")
WRITE_ARTICLES = Permission("draft and edit articles")
CLOSE_INCIDENTS = Permission("close resolved incidents")
DECLARE_MAJOR = Permission("declare major incidents")
PUBLISH = Permission("publish and retire articles")
MANAGE_GROUPS = Permission("change group members and on-call shifts")
PLAN = Permission("set blackout and maintenance windows; keep vendors, contracts, licences and stock levels")
ADMINISTER = Permission("add, edit and deactivate users; assign roles; set up groups, services, SLAs and the catalogue")

_ON_THE_DESK = f"(SELECT id FROM groups WHERE name = '{SERVICE_DESK}') IN {MY_GROUPS}"
_WATCHED = "SELECT ticket_id FROM itsm_watchers WHERE user_id = :me AND substr(ticket_id, 1, 3) IN ('INC', 'REQ')"
_TO_APPROVE = "SELECT ticket_id FROM itsm_approvals WHERE approver_id = :me"
_MY_INCIDENTS = f"SELECT id FROM itsm_incidents WHERE caller_id = :me OR created_by_id = :me UNION {_WATCHED}"
_OWN_REQUESTS = "SELECT id FROM itsm_requests WHERE requested_for_id = :me OR created_by_id = :me"
_MY_REQUESTS = f"{_OWN_REQUESTS} UNION {_TO_APPROVE} UNION {_WATCHED}"
_PUBLIC_BASES = "(SELECT id FROM itsm_knowledge_bases WHERE audience = 'everyone')"

_MY_GROUPS_OR_MINE = f"t.group_id IN {MY_GROUPS} OR t.created_by_id = :me"


def roles(policy: ItsmValues) -> list[Role]:
    trusted_with = {
        CLOSE_INCIDENTS: policy.agents_close_incidents,
        DECLARE_MAJOR: policy.agents_declare_major,
        PUBLISH: policy.agents_publish_articles,
    }
    staff = (BROWSE, SELF_SERVICE, READ_IT, WORK_TICKETS, FULFIL, KEEP_CIS, WRITE_ARTICLES)
    managing = (*staff, *trusted_with, MANAGE_GROUPS, PLAN)
    everything = dict.fromkeys((*company.ALL, *t.ALL), EVERY_ROW)
    managed_groups = Scope("t.manager_id = :me", "the members and shifts of groups that they manage")
    agent = Role(
        "agent",
        (*staff, *(permission for permission, granted in trusted_with.items() if granted)),
        sees=everything,
        edits={
            t.incidents: Scope(
                f"{_MY_GROUPS_OR_MINE} OR t.caller_id = :me OR {_ON_THE_DESK}",
                f"incidents of their groups, or logged by or for them (members of {SERVICE_DESK}: any incident)",
            ),
            **dict.fromkeys(
                (t.problems, t.changes, t.tasks),
                Scope(
                    _MY_GROUPS_OR_MINE,
                    "problems, changes and tasks whose own group is one of theirs, or that they raised",
                ),
            ),
            t.cis: Scope(f"t.support_group_id IN {MY_GROUPS}", "configuration items that their groups support"),
            t.request_items: Scope(f"t.group_id IN {MY_GROUPS}", "requested items that their groups fulfil"),
            company.delegations: OWN_DELEGATIONS,
        },
        hidden={
            company.users: ("home_phone",),
            t.cis: ("cost_cents",),
            t.contracts: ("annual_cost_cents",),
            t.licences: ("seat_cost_cents",),
        },
    )
    manager = Role(
        "manager",
        managing,
        sees=everything,
        edits={company.groups: managed_groups, company.delegations: OWN_DELEGATIONS},
        hidden={company.users: ("home_phone",)},
    )
    return [_employee(), agent, manager, Role("admin", (*managing, ADMINISTER), sees=everything)]


def _employee() -> Role:
    public = (company.sites, company.holidays, company.departments, company.users, company.groups)
    return Role(
        "employee",
        (BROWSE, SELF_SERVICE),
        sees={
            **dict.fromkeys((*public, company.delegations, t.services, t.catalog_items), EVERY_ROW),
            t.incidents: Scope(f"t.id IN ({_MY_INCIDENTS})", "incidents logged by or for them, or that they watch"),
            t.requests: Scope(
                f"t.id IN ({_MY_REQUESTS})", "requests made by or for them, or that they approve or watch"
            ),
            t.request_items: Scope(f"t.request_id IN ({_MY_REQUESTS})"),
            t.changes: Scope(f"t.id IN ({_TO_APPROVE})", "changes that they approve"),
            t.approvals: Scope(f"t.ticket_id IN ({_MY_REQUESTS})"),
            t.notes: Scope(
                f"t.kind = 'comment' AND t.ticket_id IN ({_MY_INCIDENTS} UNION {_MY_REQUESTS})",
                "comments, never work notes",
            ),
            t.notifications: Scope("t.recipient_id = :me"),
            t.cis: Scope("t.holder_id = :me", "devices that they hold"),
            t.knowledge_bases: Scope("t.audience = 'everyone'"),
            t.articles: Scope(
                f"t.state = 'published' AND t.knowledge_base_id IN {_PUBLIC_BASES}",
                "published articles whose audience is everyone",
            ),
            t.article_feedback: Scope("t.created_by_id = :me"),
        },
        edits={
            t.incidents: Scope("t.caller_id = :me OR t.created_by_id = :me", "incidents logged by or for them"),
            t.requests: Scope("t.requested_for_id = :me OR t.created_by_id = :me", "requests made by or for them"),
            t.changes: Scope("0"),
            company.delegations: OWN_DELEGATIONS,
        },
        hidden={
            company.users: ("home_phone", "vip"),
            t.cis: ("cost_cents", "contract_id"),
            t.incidents: ("parent_id", "problem_id", "fix_change_id", "caused_by_change_id"),
        },
        locked={t.incidents: ("group_id", "assignee_id")},
    )
