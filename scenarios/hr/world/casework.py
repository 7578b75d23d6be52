"""Seeds everyday cases, each with the approvals, records and notes that its service and its state call for."""

from collections.abc import Callable

from workfloor.scenarios.hr.world.builder import Builder
from workfloor.scenarios.hr.world.cases import FINISHED
from workfloor.scenarios.hr.world.people import CASE_REVIEW, HUNDRED_DOLLARS, words
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import due_day
from workfloor.shared_state.hr.queries import country_of, is_eligible, service_of
from workfloor.shared_state.hr.vocabulary import OPEN_CASE, TAX_FORM
from workfloor.shared_state.schema import Row

Plot = dict[str, str]

_PLAIN = {"closed": 72, "resolved": 7, "cancelled": 4, "ready": 5, "in_progress": 8, "suspended": 4}
_APPROVED = {"closed": 66, "resolved": 6, "cancelled": 3, "rejected": 6, "awaiting_approval": 12, "in_progress": 7}
_CONCERNS = ("closed",) * 7 + ("resolved", "in_progress", "in_progress", "in_progress", "ready")
_OUTCOMES = {"awaiting_approval": "pending", "rejected": "rejected", "cancelled": "withdrawn"}


def seed_cases(build: Builder, people: list[Row]) -> None:
    """Nobody has two cases of one service, so no two can have been open at once."""
    for service in build.state.find(t.services, active=True):
        count = words("services")[service["name"]].get("cases", 0)
        eligible = [each for each in people if is_eligible(each, service, build.day(-190, -190))]
        for place, subject in enumerate(build.rng.sample(eligible, count)):
            if service["kind"] == "concern":
                _concern(build, service, subject, _CONCERNS[place % len(_CONCERNS)], people)
            elif service["kind"] == "question" and place == 0:
                _escalated(build, service, subject)
            else:
                _case(build, service, subject, build.weighted(_PLAIN if service["approver"] == "none" else _APPROVED))


def seed_surveys(build: Builder) -> None:
    sent: dict[str, str] = {}
    for case in sorted(build.state.find(t.cases, state="closed", restricted=False), key=lambda each: each["closed_at"]):
        rested = sent.get(case["opened_for_id"], "") < clock.shift_day(
            case["closed_at"][:10], -build.policy.survey_gap_days
        )
        if rested and service_of(build.state, case)["survey_id"]:
            build.invitation(case, "answered" if build.chance(0.6) else "sent")
            sent[case["opened_for_id"]] = case["closed_at"][:10]


def _case(build: Builder, service: Row, subject: Row, state: str) -> None:
    plot = build.plot(service, subject)
    case = build.case(service, subject, state, plot=plot)
    _WORK[service["kind"]](build, case, subject, plot)
    if service["approver"] != "none":
        build.approvals(case, _OUTCOMES.get(state, "approved"))
    _talk(build, case)


def _talk(build: Builder, case: Row) -> None:
    asker, state = build.state.get(users, case["opened_for_id"]), case["state"]
    if state == "cancelled":
        build.note(case, author=asker, text=build.say("withdrawn"), created_at=case["closed_at"])
    elif state == "suspended":
        reason = build.weighted({"awaiting_employee": 2, "awaiting_third_party": 1})
        build.edit(t.cases, case, suspend_reason=reason)
        build.note(case, text=build.say(reason), created_at=case["suspended_at"])
        if reason == "awaiting_employee" and build.chance(0.6):
            build.note(case, text=build.say("chaser"), created_at=build.ago(days=(0.2, 2)))
    elif state not in ("ready", "rejected"):
        if build.chance(0.4):
            build.note(case, "work_note")
        if build.chance(0.3):
            build.note(case, text=build.say("question"))
            build.note(case, author=asker, text=build.say("answer"))
        elif build.chance(0.3):
            build.note(case)
        if state != "awaiting_approval" and build.chance(0.08):
            build.task(case, "open" if state in OPEN_CASE else "done")


def _question(build: Builder, case: Row, subject: Row, _: Plot) -> None:
    if case["state"] in FINISHED and build.chance(0.45):
        where = "state = 'published' AND audience = 'everyone' AND coalesce(country, ?1) = ?1 AND service_id = ?2"
        article = build.pick(t.articles, where, country_of(build.state, subject["id"]), case["service_id"])
        build.add(t.article_links, case_id=case["id"], article_id=article["id"])
        build.note(case, text=build.say("see_article", article=article["id"]), created_at=case["resolved_at"])


def _letter(build: Builder, case: Row, subject: Row, plot: Plot) -> None:
    if case["state"] in FINISHED:
        build.document(
            subject,
            plot.get("document") or service_of(build.state, case)["name"],
            case_id=case["id"],
            addressee=plot["addressee"],
            shows_pay=plot.get("shows") == "pay",
            created_by_id=case["assignee_id"],
            created_at=case["resolved_at"],
        )


def _bank(build: Builder, case: Row, subject: Row, _: Plot) -> None:
    old = build.state.find(t.bank_accounts, user_id=subject["id"])[0]
    account = build.bank_account(case, entered_by_id=subject["id"], state=_state_of_part(case, "pending"))
    if case["state"] in FINISHED:
        at = case["resolved_at"]
        build.edit(t.bank_accounts, old, state="past")
        build.edit(t.bank_accounts, account, pay_run_id=build.pay_run(subject["id"], at[:10])["id"])
        build.notification(case, subject["id"], subject="Your bank details", body=build.say("banked"), created_at=at)


def _tax(build: Builder, case: Row, subject: Row, _: Plot) -> None:
    if case["state"] in (*FINISHED, "in_progress"):
        state = "verified" if case["state"] in FINISHED else build.rng.choice(("requested", "submitted"))
        build.document(subject, TAX_FORM, state, created_by_id=case["assignee_id"], created_at=case["created_at"])


def _pay(build: Builder, case: Row, subject: Row, _: Plot) -> None:
    old = build.salary(subject)
    rise = old["salary_cents"] * build.rng.randint(2, build.policy.raise_percent + 3) // 100
    cents = old["salary_cents"] + rise - rise % HUNDRED_DOLLARS
    new = build.proposal(case, cents, state=_state_of_part(case, "proposed"))
    if case["state"] in FINISHED:
        run = build.pay_run(subject["id"], case["resolved_at"][:10], case["effective_on"])
        build.edit(t.salaries, old, state="past")
        build.edit(t.salaries, new, pay_run_id=run["id"])


def _claim(build: Builder, case: Row, subject: Row, _: Plot) -> None:
    if build.chance(0.25):
        case = build.edit(t.cases, case, claimed_cents=case["claimed_cents"] + build.policy.claim_limit_cents)
    if case["state"] in FINISHED:
        build.document(subject, "Course receipt", created_at=case["created_at"])
        build.payment(case)


def _life_event(build: Builder, case: Row, subject: Row, plot: Plot) -> None:
    if case["state"] not in FINISHED:
        return
    day = case["resolved_at"][:10]
    if plot["relation"] == "child" or not build.state.first(t.dependants, user_id=subject["id"], relation="partner"):
        build.dependant(subject, plot["relation"])
    build.document(subject, "Birth or marriage certificate", created_at=case["created_at"])
    for enrolment in build.state.find(t.enrolments, user_id=subject["id"]):
        if build.state.get(t.benefit_plans, enrolment["plan_id"])["kind"] == "medical":
            build.edit(t.enrolments, enrolment, state="ended", ended_on=day)
    build.enrolment(subject, started_on=day)


def _health(build: Builder, case: Row, subject: Row, plot: Plot) -> None:
    if case["state"] in (*FINISHED, "in_progress"):
        record = build.health_record(case, condition=plot["condition"], adjustment=plot["adjustment"])
        build.task(
            case,
            "done" if case["state"] in FINISHED else "open",
            summary=f"Arrange for {subject['name']}: {plot['adjustment']}",
            assignee_id=subject["manager_id"],
            created_at=record["created_at"],
        )


def _state_of_part(case: Row, waiting: str) -> str:
    return "current" if case["state"] in FINISHED else waiting if case["state"] in OPEN_CASE else "dropped"


def _concern(build: Builder, service: Row, subject: Row, state: str, people: list[Row]) -> None:
    colleagues = [each for each in people if each["department_id"] == subject["department_id"] and each != subject]
    complainant, witness = build.rng.sample(colleagues, 2)
    case = build.case(service, subject, state, complainant)
    build.party(case, complainant, "complainant")
    build.party(case, subject, "respondent")
    if state == "ready":
        return
    build.note(case, text=build.say("concern_received"))
    if build.chance(0.6):
        build.party(case, witness, "witness")
        build.note(case, "work_note", text=build.say("witness_heard", name=witness["name"]))
    build.task(case, "open" if state in OPEN_CASE else "done")
    build.notification(case, complainant["id"])
    if state in OPEN_CASE:
        build.reader(case, build.member(build.hr_group(CASE_REVIEW)["id"]))


def _escalated(build: Builder, service: Row, subject: Row) -> None:
    review, state = build.hr_group(CASE_REVIEW), build.weighted({"closed": 2, "in_progress": 1})
    created_at = build.ago(days=(45, 160) if state == "closed" else (21, 25))
    due_on = due_day(build.state, service, subject["id"], created_at[:10])
    at = build.during(clock.shift_day(due_on, build.policy.escalate_after_days + 1))
    ending: Row = {"resolved_at": build.soon_after(at, hours=72)} if state == "closed" else {}
    case = build.case(service, subject, state, group_id=review["id"], escalated=True, created_at=created_at, **ending)
    clerk = build.clerk()
    build.note(case, "work_note", clerk, build.say("escalation"), created_at=at)
    body = build.say("escalated", ticket=case["id"])
    build.notification(case, review["manager_id"], body=body, created_by_id=clerk["id"], created_at=at)


_WORK: dict[str, Callable[[Builder, Row, Row, Plot], None]] = {
    "question": _question,
    "letter": _letter,
    "bank": _bank,
    "tax": _tax,
    "pay": _pay,
    "claim": _claim,
    "benefits": _life_event,
    "health": _health,
}
