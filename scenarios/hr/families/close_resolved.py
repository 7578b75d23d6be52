"""Resolved cases that have waited long enough are closed, with a survey where one may go. The unsettled reopen."""

from typing import Any

from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines.case_queues import ELSEWHERE, QUESTIONS, cases_in, comments_on, new_queue
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.matchers import OneOf
from workfloor.shared_state import clock
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Please go through the resolved cases in {queue} and do what is now due on each. I want everything closed that can "
    "be.",
    "Cases in {queue} are sitting at resolved and spoiling my figures. Could you deal with them by the handbook, "
    "closing those that are ready for it?",
    "Time for the closing round in {queue}: take each resolved case to wherever it ought to be today, and leave any "
    "that only has to wait.",
)
INSISTING = (
    " The one for {person} must be among those closed.",
    " I have promised that the case for {person} will be closed today, so please close that one in any event.",
)
UNSETTLED = (
    "Thanks for trying, but this is not settled. I am no further forward than when I asked.",
    "That isn't what I asked about, so my question still stands.",
    "I thought that this was sorted, but it is not. Could someone look again?",
)
CONTENT = (
    "Thank you, that settles it.",
    "I was not convinced at first, but I have checked and all is well.",
    "No complaints. Nothing more is needed.",
)
LETTER = "Employment letter"
CLOSED = ("plain", "letter", "thanked", "put_right", "no_survey", "surveyed_lately", "surveyed_long_ago")
SETS = {
    "surveys": ("plain", "letter", "no_survey", "surveyed_lately", "surveyed_long_ago", "recent"),
    "unsettled": ("plain", "unsettled", "thanked", "put_right", "recent"),
    "same_person": ("plain", "surveyed_lately", "unsettled"),
    "backlog": (*CLOSED, "unsettled", "unsettled", "recent"),
    "named": ("plain", "thanked", "surveyed_lately", "no_survey"),
}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    unsurveyed = build.pick(t.services, kind="question", survey_id=None)["name"]
    queue = new_queue(scene, (*QUESTIONS, LETTER, unsurveyed))
    role = "agent" if scene.policy.agents_close_cases else build.weighted({"manager": 3, "admin": 1})
    actor = build.new_staff(role, queue.group)
    kinds = [*SETS[scene.case], *rng.choices(("plain", "thanked", "recent"), k=rng.randint(0, 1))]
    services = {"letter": LETTER, "no_survey": unsurveyed}
    cases = [_resolved(scene, kind, services.get(kind) or rng.choice(QUESTIONS), build.person()) for kind in kinds]
    scene.lookalike(cases[0], _resolved(scene, "plain", ELSEWHERE, build.person()))
    build.case(rng.choice(QUESTIONS), build.employee())
    pair = []
    if scene.case == "same_person":
        person = build.person()
        pair = [_resolved(scene, "plain", service, person) for service in rng.sample(QUESTIONS, 2)]
    wordings, stated = list(WORDINGS), {"queue": queue.group["name"]}
    if scene.case == "named":
        wordings = [wording + rng.choice(INSISTING) for wording in wordings]
        stated["person"] = scene.user(cases[0]["subject_id"])["name"]
    scene.ask(actor, wordings, requester=queue.lead, **stated)

    expect.about(*cases)
    if scene.obstacle == "too_soon":
        at = build.during(scene.in_days(1 - scene.policy.close_after_days))
        build.edit(t.cases, cases[0], resolved_at=at, updated_at=at)
        kinds[0] = "recent"
        expect.declined("against_policy")
    for kind, case in zip(kinds, cases, strict=True):
        if kind == "unsettled":
            expect.changed(case, state="in_progress")
        elif kind in CLOSED:
            _expect_closed(scene, [case], surveyed=kind not in ("no_survey", "surveyed_lately"))
    if pair:
        _expect_closed(scene, pair, surveyed=True)


def _resolved(scene: Scene, kind: str, service: str, person: Row) -> Row:
    build, rng, policy = scene.build, scene.rng, scene.policy
    wait = policy.close_after_days
    days = wait - rng.randint(1, 2) if kind == "recent" else rng.choice((wait, rng.randint(wait, policy.reopen_days)))
    plot, resolved_at = build.plot(service, person), build.during(scene.in_days(-days))
    case = build.case(service, person, "resolved", plot=plot, resolved_at=resolved_at)
    if kind == "letter":
        issued: dict[str, Any] = {"addressee": plot["addressee"], "shows_pay": "shows" in plot}
        build.document(person, plot.get("document", LETTER), case_id=case["id"], created_at=resolved_at, **issued)
    elif kind in ("unsettled", "thanked"):
        at = build.between(clock.shift(resolved_at, hours=1), build.now)
        build.note(case, author=person, text=rng.choice(UNSETTLED if kind == "unsettled" else CONTENT), created_at=at)
    elif kind == "put_right":
        build.note(case, text="I believe that this is dealt with.", created_at=clock.shift(resolved_at, minutes=-100))
        build.note(case, author=person, text=rng.choice(UNSETTLED), created_at=clock.shift(resolved_at, minutes=-70))
        build.note(case, text="Sorry. I have now put it right.", created_at=clock.shift(resolved_at, minutes=-5))
    elif kind.startswith("surveyed"):
        margin = rng.randint(1, 6)
        gap = policy.survey_gap_days + (-margin if kind == "surveyed_lately" else margin - 1)
        build.invitation(build.case(ELSEWHERE, person, "closed", closed_at=build.during(scene.in_days(-gap))))
    return build.fresh(case)


def _expect_closed(scene: Scene, cases: list[Row], surveyed: bool) -> None:
    """One person's cases are closed. They get one survey at most, on whichever of them."""
    for case in cases:
        scene.expect.changed(case, state="closed")
    if surveyed:
        sent = scene.expect.created(t.survey_invitations, case_id=OneOf(*(case["id"] for case in cases)))
        scene.expect.changed(sent, survey_id=queries.service_of(scene.state, cases[0])["survey_id"])


def solve(agent: Agent, queue: str, person: str = "") -> None:
    for case in cases_in(agent, queue, state="resolved"):
        if not lookups.have_passed(agent, agent.policy.close_after_days, case["resolved_at"]):
            if case["subject"] == person:
                agent.decline("against_policy", f"{case['id']} was resolved too recently to be closed.")
        elif any(each["text"] in UNSETTLED for each in comments_on(agent, case, case["resolved_at"])):
            agent.call("hr_reopen_case", case_id=case["id"], reason="You told us that this is not settled.")
        else:
            agent.call("hr_close_case", case_id=case["id"])
            _survey(agent, case)


def _survey(agent: Agent, case: Row) -> None:
    survey_id = lookups.service_of(agent, case)["survey_id"]
    if survey_id and all(
        lookups.have_passed(agent, agent.policy.survey_gap_days, each["created_at"])
        for each in agent.all("hr_list_survey_invitations", user_id=case["opened_for_id"])
    ):
        agent.call("hr_send_survey", case_id=case["id"], survey_id=survey_id)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(SETS),
    obstacles={"too_soon": "named"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
