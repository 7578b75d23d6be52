"""Seeds the cases of those who have joined, moved or left, and of those who are about to."""

from workfloor.policies.hr.dues import payout_cents
from workfloor.scenarios.company.builder import SETTLED_DAYS, TEAM_LEAD
from workfloor.scenarios.hr.world.builder import Builder
from workfloor.scenarios.hr.world.cases import FINISHED
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import assigned_role
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import sets_of
from workfloor.shared_state.schema import Row

_TRANSFERS = ("closed",) * 7 + ("in_progress", "in_progress", "awaiting_approval", "awaiting_approval", "rejected")
_RESIGNATIONS = 4


def seed_lifecycle(build: Builder, people: list[Row]) -> set[str]:
    """Returns the ids of those who were chosen, from these people, to move or to resign."""
    state = build.state
    for key in build.keys(users, "active AND started_on > ?", clock.shift_day(state.today, -SETTLED_DAYS)):
        starter = state.get(users, key)
        _run(build, build.case("Onboarding", starter, _state_after(build, starter["started_on"], 18)))
    for leaver in state.find(users, active=False):
        _run(build, build.case("Offboarding", leaver, _state_after(build, leaver["left_on"], 4)))
    free = [
        each
        for each in people
        if each["employment"] == "employee" and not each["away_until"] and not assigned_role(state, each["id"], "hr")
    ]
    chosen = build.rng.sample(free, len(_TRANSFERS) + _RESIGNATIONS)
    for person, status in zip(chosen, _TRANSFERS, strict=False):
        _transfer(build, person, status)
    for person in chosen[-_RESIGNATIONS:]:
        case = build.case("Offboarding", person, effective_on=build.workday(3, build.policy.notice_days))
        build.edit(t.profiles, build.profile(person), last_day_on=case["effective_on"])
        _run(build, case)
    return {each["id"] for each in chosen}


def seed_payouts(build: Builder) -> None:
    """Leavers took most of their leave, and were paid for the rest if the firm does that."""
    for leaver in build.state.find(users, active=False, employment="employee"):
        year = int(leaver["left_on"][:4])
        balance = build.balance(leaver, year=year)
        if leaver["left_on"] > f"{year}-03-01":
            balance = build.balance(leaver, year=year, available=build.rng.randint(4, 12))
        if build.policy.pays_out_leave and (days := balance["available_days"]):
            case = build.state.find(t.cases, subject_id=leaver["id"], service_id=build.service("Offboarding")["id"])[0]
            build.adjustment(balance, -days, "payout", created_at=case["resolved_at"])
            build.payment(case, amount_cents=payout_cents(build.salary(leaver)["salary_cents"], days))


def _state_after(build: Builder, day: str, days_of_work: int) -> str:
    idle = -build.days_until(day) - days_of_work
    return "closed" if idle > build.policy.close_after_days + 3 else "resolved" if idle > 0 else "in_progress"


def _run(build: Builder, case: Row) -> None:
    """Launch the sets that have opened. In an open case, the last of them is partly done."""
    today = build.state.today
    sets = sets_of(build.state, case["service_id"])
    opened = [each for each in sets if clock.shift_day(case["effective_on"], each["opens_day"]) <= today]
    for each in opened:
        tasks = build.launch(case, each["stage"], done=case["state"] in FINISHED or each is not opened[-1])
        for task in tasks[1:]:
            if task["state"] == "open" and not task["document_type_id"] and build.chance(0.4):
                build.edit(t.tasks, task, state="done", closed_at=build.soon_after(task["created_at"], hours=72))


def _transfer(build: Builder, person: Row, state: str) -> None:
    other = build.pick(users, f"{TEAM_LEAD} AND active AND id != ?", person["manager_id"])
    if state == "closed":
        case = build.case("Internal transfer", person, state, effective_on=build.workday(-150, -20))
        build.job_change(
            case, build.state.get(users, person["manager_id"]), from_manager_id=other["id"], state="applied"
        )
    else:
        case = build.case("Internal transfer", person, state)
        build.job_change(case, other, state="dropped" if state == "rejected" else "planned")
    build.approvals(case, {"awaiting_approval": "pending", "rejected": "rejected"}.get(state, "approved"))
    if state in ("closed", "in_progress"):
        _run(build, case)
