"""Who may do what in customer service."""

from workfloor.policies.company.scopes import MY_GROUPS
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.roles import EVERY_ROW, Permission, Role, Scope
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FRONT_LINE

BROWSE = Permission("read accounts, cover, cases and articles")
SELF_SERVICE = Permission("log, edit, comment on, reopen and cancel cases, and set their watchers")
GIVE_VERDICT = Permission("accept solutions and answer surveys")
KEEP_CONTACTS = Permission("keep contacts and decide registrations")
READ_ALL = Permission("read the directory and internal records")
WORK_CASES = Permission(
    "work and escalate cases, and propose major ones; handle interactions, SLAs, tasks, returns, visits and credits; "
    "decide approvals addressed to them; send notifications"
)
KEEP_ASSETS = Permission("keep assets, their listings and locations")
WRITE_ARTICLES = Permission("draft articles")
CLOSE_CASES = Permission("close cases")
PUBLISH = Permission("publish and retire articles")
SUPERVISE = Permission("decide major cases, escalate accounts and close escalations")
MANAGE_GROUPS = Permission("change group members")
KEEP_ACCOUNTS = Permission("keep accounts, their teams, partners, handling notes, contracts and entitlements")
ADMINISTER = Permission("keep users, roles, groups and products")

_ON_THE_FRONT_LINE = f"(SELECT id FROM groups WHERE name = '{FRONT_LINE}') IN {MY_GROUPS}"
_MY_GROUPS_OR_MINE = f"t.group_id IN {MY_GROUPS} OR t.created_by_id = :me"
_MY_CASE = f"{_MY_GROUPS_OR_MINE} OR {_ON_THE_FRONT_LINE}"

_MY_ACCOUNT = "(SELECT account_id FROM csm_contacts WHERE id = :me AND active)"
_ACCOUNT_I_RUN = "(SELECT account_id FROM csm_contacts WHERE id = :me AND active AND is_admin)"
_OF_OUR_CASES = f"t.case_id IN (SELECT id FROM csm_cases WHERE account_id = {_MY_ACCOUNT})"
_OF_OUR_CONTRACTS = (
    f"t.contract_id IN (SELECT id FROM csm_contracts WHERE account_id = {_MY_ACCOUNT} AND +state != 'draft')"
)


def roles(policy: CsmValues) -> list[Role]:
    trusted_with = {CLOSE_CASES: policy.agents_close_cases, PUBLISH: policy.agents_publish_articles}
    staff = (BROWSE, SELF_SERVICE, KEEP_CONTACTS, READ_ALL, WORK_CASES, KEEP_ASSETS, WRITE_ARTICLES)
    managing = (*staff, *trusted_with, SUPERVISE, MANAGE_GROUPS, KEEP_ACCOUNTS)
    everything = dict.fromkeys((*company.ALL, *t.ALL), EVERY_ROW)
    agent = Role(
        "agent",
        (*staff, *(permission for permission, granted in trusted_with.items() if granted)),
        sees=everything,
        edits={
            t.cases: Scope(
                _MY_CASE,
                f"cases of their groups or that they logged, with their parts (members of {FRONT_LINE}: any case)",
            ),
            t.tasks: Scope(_MY_GROUPS_OR_MINE, "tasks whose own group is one of theirs, or that they raised"),
            t.interactions: Scope("t.assignee_id = :me", "their own interactions"),
        },
        hidden={company.users: ("home_phone",), t.accounts: ("revenue_cents",), t.products: ("cost_cents",)},
    )
    manager = Role(
        "manager",
        managing,
        sees=everything,
        edits={company.groups: Scope("t.manager_id = :me", "the members of groups that they manage")},
        hidden={company.users: ("home_phone",)},
    )
    return [_customer(), agent, manager, Role("admin", (*managing, ADMINISTER), sees=everything)]


def _customer() -> Role:
    ours = Scope(f"t.account_id = {_MY_ACCOUNT}", "their own account's")
    as_admin = Scope(f"t.account_id = {_ACCOUNT_I_RUN}", "contacts and registrations, if they are an admin contact")
    return Role(
        "customer",
        (BROWSE, SELF_SERVICE, GIVE_VERDICT, KEEP_CONTACTS),
        sees={
            # No tool of theirs reads the directory. This puts a name beside the id of whoever serves them.
            company.users: Scope("EXISTS (SELECT 1 FROM role_assignments WHERE user_id = t.id AND server = 'csm')"),
            t.products: EVERY_ROW,
            t.accounts: Scope(f"t.id = {_MY_ACCOUNT}"),
            **dict.fromkeys((t.locations, t.contacts, t.registrations, t.assets, t.cases), ours),
            t.contracts: Scope(f"{ours.sql} AND +t.state != 'draft'"),
            t.entitlements: Scope(_OF_OUR_CONTRACTS),
            **dict.fromkeys((t.watchers, t.surveys, t.returns, t.visits), Scope(_OF_OUR_CASES)),
            t.notes: Scope(f"t.kind = 'comment' AND {_OF_OUR_CASES}", "comments, never work notes"),
            t.notifications: Scope("t.recipient_id = :me"),
            t.articles: Scope("t.state = 'published' AND t.audience = 'customers'", "published articles for customers"),
        },
        edits={
            t.cases: Scope(
                f"t.contact_id = :me OR t.account_id = {_ACCOUNT_I_RUN}",
                "cases whose contact they are (an admin contact: any of the account's)",
            ),
            t.contacts: as_admin,
            t.registrations: as_admin,
        },
        hidden={
            company.users: ("home_phone",),
            t.accounts: ("parent_id", "key_account", "revenue_cents"),
            t.products: ("cost_cents",),
            t.cases: ("entitlement_id", "major_state", "parent_id"),
        },
        locked={t.cases: ("priority", "channel", "billable", "group_id", "assignee_id")},
    )
