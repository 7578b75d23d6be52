"""Who may do what in HR."""

from workfloor.policies.company.scopes import MY_GROUPS
from workfloor.policies.hr.values import HrValues
from workfloor.policies.roles import EVERY_ROW, Permission, Role, Scope
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import EMPLOYEE_RELATIONS, SERVICE_CENTRE
from workfloor.shared_state.schema import Table

BROWSE = Permission("read the directory, the catalogue and articles")
SELF_SERVICE = Permission(
    "open, comment on, reopen and cancel cases; book leave; close tasks; submit documents; keep personal details and "
    "benefits; enter bank accounts; ask for, decide and delegate approvals; answer surveys"
)
LEAD = Permission("plan job changes")
PROPOSE_PAY = Permission("propose salaries")
READ_HR = Permission("read HR's set-up")
WORK_CASES = Permission("work cases and tasks; notify; keep profiles, documents, bank and tax records; draft articles")
CLOSE_CASES = Permission("close cases")
ADJUST_LEAVE = Permission("keep leave balances")
MANAGE_PEOPLE = Permission("add, edit and deactivate users; apply job changes; change group members and skills")
MANAGE_PAY = Permission("apply salaries; make payments")
GOVERN = Permission("keep health records, legal holds and leave freezes; purge documents; publish articles")
ADMINISTER = Permission("assign roles; set up services, routing rules and activities")

_ME = "(:me)"
_MY_TEAM = "(SELECT :me UNION ALL SELECT id FROM users WHERE manager_id = :me)"
_TO_APPROVE = "SELECT ticket_id FROM hr_approvals WHERE approver_id = :me"

_HANDLED = (
    f"subject_id != :me AND (group_id IN {MY_GROUPS} OR id IN "
    "(SELECT case_id FROM hr_case_readers WHERE user_id = :me))"
)
# Restricted cases are few, so a scope names the ones to leave out.
_SEALED = f"SELECT id FROM hr_cases WHERE restricted = 1 AND NOT ({_HANDLED})"
_UNSEEN = f"{_SEALED} AND opened_for_id != :me"
_MY_CASES = (
    "SELECT id FROM hr_cases WHERE opened_for_id = :me UNION SELECT id FROM hr_cases WHERE +restricted = 0 AND id IN "
    f"({_TO_APPROVE} UNION SELECT case_id FROM hr_tasks WHERE assignee_id = :me)"
)

_PUBLIC = (
    *(company.sites, company.holidays, company.departments, company.users, company.groups, company.delegations),
    *(t.centres, t.services, t.surveys, t.document_types, t.grades, t.pay_runs, t.benefit_plans),
    *(t.leave_types, t.leave_freezes, t.activity_sets),
)
_PERSONAL = (t.personal_details, t.emergency_contacts, t.dependants, t.enrolments)
_SECRET = (t.salaries, t.payments, t.bank_accounts, t.tax_records, t.health_records)
_BANDS = {t.grades: ("band_min_cents", "band_max_cents")}
_OWN = Scope("t.user_id = :me")
_OUTSIDE_SEALED = f"(t.case_id IS NULL OR t.case_id NOT IN ({_SEALED}))"


def roles(policy: HrValues) -> list[Role]:
    trusted_with = {CLOSE_CASES: policy.agents_close_cases, ADJUST_LEAVE: policy.agents_adjust_leave}
    staff = (BROWSE, SELF_SERVICE, LEAD, READ_HR, WORK_CASES)
    managing = (*staff, *trusted_with, PROPOSE_PAY, MANAGE_PEOPLE, MANAGE_PAY, GOVERN)
    edits = {
        t.cases: Scope(f"t.id NOT IN ({_SEALED})"),
        company.groups: Scope(
            f"t.name != '{EMPLOYEE_RELATIONS}' OR t.manager_id = :me",
            f"groups other than {EMPLOYEE_RELATIONS}, unless they manage it",
        ),
        t.survey_invitations: _OWN,
    }
    return [
        _self_server("employee", (BROWSE, SELF_SERVICE), _ME, "their own records"),
        _self_server(
            "line_manager",
            (BROWSE, SELF_SERVICE, LEAD, PROPOSE_PAY),
            _MY_TEAM,
            "their own records, and their direct reports' profiles, leave and salaries",
        ),
        _agent((*staff, *(permission for permission, granted in trusted_with.items() if granted))),
        Role("manager", managing, sees=_staff_sees(), edits=edits),
        Role("admin", (*managing, ADMINISTER), sees=_staff_sees(), edits=edits),
    ]


def _self_server(name: str, permissions: tuple[Permission, ...], people: str, words: str) -> Role:
    """A role outside HR. `people` is SQL for those whose profiles, leave and salaries it sees."""
    theirs = Scope(f"t.user_id IN {people}")
    leave = f"SELECT id FROM hr_leave_requests WHERE user_id IN {people} UNION {_TO_APPROVE}"
    tickets = f"{_MY_CASES} UNION SELECT id FROM hr_leave_requests WHERE id IN ({leave})"
    on_my_cases = Scope(f"t.case_id IN ({_MY_CASES})")
    balances = f"SELECT id FROM hr_leave_balances WHERE user_id IN {people}"
    return Role(
        name,
        permissions,
        sees={
            **dict.fromkeys(_PUBLIC, EVERY_ROW),
            t.profiles: Scope(theirs.sql, words),
            **dict.fromkeys((*_PERSONAL, *_SECRET, t.survey_invitations), _OWN),
            **dict.fromkeys((t.leave_balances, t.salaries), theirs),
            t.leave_adjustments: Scope(f"t.balance_id IN ({balances})"),
            t.leave_requests: Scope(f"t.id IN ({leave})"),
            t.documents: Scope(f"t.user_id = :me AND (t.case_id IS NULL OR t.case_id NOT IN ({_UNSEEN}))"),
            t.cases: Scope(f"t.id IN ({_MY_CASES})", "cases opened for them, or that they approve or have a task on"),
            **dict.fromkeys((t.job_changes, t.launches), on_my_cases),
            t.tasks: Scope(f"{on_my_cases.sql} AND {_OUTSIDE_SEALED}"),
            t.approvals: Scope(f"t.ticket_id IN ({tickets})"),
            t.notes: Scope(f"t.kind = 'comment' AND t.ticket_id IN ({tickets})"),
            t.notifications: Scope(f"t.recipient_id = :me AND t.ticket_id NOT IN ({_UNSEEN})"),
            t.articles: Scope("t.state = 'published' AND t.audience = 'everyone'"),
        },
        edits={
            t.cases: Scope("t.opened_for_id = :me"),
            t.tasks: Scope("t.assignee_id = :me"),
            t.leave_requests: theirs,
            **dict.fromkeys((*_PERSONAL, t.documents, t.survey_invitations, company.delegations), _OWN),
        },
        hidden={company.users: ("home_phone",), **({} if PROPOSE_PAY in permissions else _BANDS)},
        locked={t.cases: ("opened_for_id", "group_id", "assignee_id", "priority")},
    )


def _agent(permissions: tuple[Permission, ...]) -> Role:
    in_the_centre = f"(SELECT id FROM groups WHERE name = '{SERVICE_CENTRE}') IN {MY_GROUPS}"
    mine = f"t.group_id IN {MY_GROUPS} OR :me IN (t.created_by_id, t.opened_for_id) OR t.restricted OR {in_the_centre}"
    case_group = "(SELECT group_id FROM hr_cases WHERE id = t.case_id)"
    return Role(
        "agent",
        permissions,
        sees={
            **_staff_sees(),
            **dict.fromkeys((t.salaries, t.payments, t.health_records), Scope(_OWN.sql, "their own pay and health")),
        },
        edits={
            t.cases: Scope(
                f"t.id NOT IN ({_SEALED}) AND ({mine})",
                f"cases of their groups, or that they opened (members of {SERVICE_CENTRE}: any case)",
            ),
            t.tasks: Scope(
                f"t.assignee_id = :me OR coalesce(t.group_id, {case_group}) IN {MY_GROUPS}",
                "tasks of their groups (a task with no group counts as its case's)",
            ),
            **dict.fromkeys((t.survey_invitations, company.delegations), _OWN),
        },
        hidden=_BANDS,
    )


def _staff_sees() -> dict[Table, Scope]:
    """Everything but other people's restricted cases. Whoever raised one reads only what an employee would."""
    parts = (t.case_readers, t.case_parties, t.tasks, t.article_links, t.documents, t.survey_invitations)
    unsealed = f"t.ticket_id NOT IN ({_SEALED})"
    seen = f"t.ticket_id NOT IN ({_UNSEEN})"
    return {
        **dict.fromkeys((*company.ALL, *t.ALL), EVERY_ROW),
        t.cases: Scope(f"t.id NOT IN ({_UNSEEN})"),
        **dict.fromkeys(parts, Scope(_OUTSIDE_SEALED)),
        t.approvals: Scope(seen),
        t.notes: Scope(f"{unsealed} OR (t.kind = 'comment' AND {seen})"),
        t.notifications: Scope(f"{unsealed} OR (t.recipient_id = :me AND {seen})"),
    }
