"""A line manager wants their starters' onboarding brought up to date. Each case can go a different distance."""

from collections.abc import Callable
from typing import NamedTuple

from workfloor.scenarios.company.lookups import my_group_ids
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines import stages
from workfloor.scenarios.hr.routines.stages import CHECK_IN, FIRST_WEEK, INDUCTION, OBJECTIVES, PAYROLL_RECORD, WELCOME
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.company.tables import group_members
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Please bring the onboarding of all my new starters up to date. Review the documents that they have handed in, "
    "tick off every task that is done, and move each case on as far as it can go, resolving it if it gets to the end. "
    "People have been posting updates on the cases, and I can add that for {starter} {news}.",
    "I've lost track of where my starters' onboarding has got to. One thing that I do know: for {starter}, {news}. "
    "Please close those tasks, and any others that the cases' notes or the paperwork show to be done, checking "
    "submitted documents as you go. Start whichever stages can then start, and resolve any case that is complete.",
    "Onboarding round-up for my team, please, every open case: submitted documents reviewed, finished tasks closed, "
    "next stages launched where possible, completed cases resolved. Not yet in the notes: for {starter}, {news}.",
)
ONBOARDING = "Onboarding"
PAPERS = {"Provide proof of the right to work": "Right to work", "Return the signed contract": "Signed contract"}
STAGES = 3


class Situation(NamedTuple):
    starts: tuple[int, int]
    """The range of the first day, in days from today."""
    stage: int
    """The last that has been launched."""
    told: tuple[str, ...] = ()
    """Tasks that the request says are done."""
    noted: tuple[str, ...] = ()
    """Tasks that a note says are done."""
    delayed: tuple[str, ...] = ()
    papers: tuple[str, ...] = ()
    """What has become of each of the first stage's documents."""


ARRIVING = Situation((3, 20), 1, noted=(FIRST_WEEK,), papers=("good", "good"))
EXPIRED = Situation((-6, -1), 1, noted=(FIRST_WEEK,), papers=("expired", "good"))
MISNAMED = Situation((-6, 10), 1, delayed=(FIRST_WEEK,), papers=("good", "misnamed"))
UNSENT = Situation((-6, -1), 1, papers=("verified", "requested"))
SETTLING = Situation((-11, -4), 2, noted=(WELCOME, INDUCTION))
STUCK = Situation((-25, -16), 2, noted=(WELCOME,), delayed=(INDUCTION,))
FINISHING = Situation((-50, -35), 3, noted=(OBJECTIVES, CHECK_IN))

CASES = {
    "first_days": (
        Situation((-6, -1), 1, told=(FIRST_WEEK, PAYROLL_RECORD), papers=("good", "good")),
        MISNAMED,
    ),
    "second_stage": (Situation((-25, -16), 2, told=(WELCOME,), noted=(INDUCTION,)), EXPIRED, SETTLING),
    "left_behind": (Situation((-50, -35), 2, told=(WELCOME, INDUCTION, OBJECTIVES, CHECK_IN)), UNSENT),
    "whole_intake": (Situation((-6, -1), 2, told=(WELCOME,)), ARRIVING, EXPIRED, STUCK, FINISHING),
}
"""The request gives news of the first starter of each."""


class Starter(NamedTuple):
    person: Row
    case: Row
    reviews: list[tuple[Row, str]]
    done: set[str]


def plant(scene: Scene) -> None:
    build, situations = scene.build, CASES[scene.case]
    talent, payroll = build.hr_group("HR Talent"), build.hr_group("HR Payroll")
    if scene.case == "first_days":
        actor = build.new_staff("agent", talent, payroll)
    else:
        actor = build.staff("agent", talent) if build.chance(0.6) else build.staff("manager")
    lead = build.lead()
    starters = [
        _starter(scene, build.person(manager_id=lead["id"], **_start(scene, each)), each) for each in situations
    ]
    named = starters[0]
    namesake = _starter(scene, build.namesake(named.person, **_start(scene, situations[0])), situations[0])
    scene.lookalike(named.case, namesake.case)
    scene.ask(actor, WORDINGS, requester=lead, starter=named.person["name"], news=stages.news_of(situations[0].told))

    if scene.obstacle == "another_groups_task":
        scene.state.delete(group_members, build.join(payroll, actor)["id"])
        named.done.remove(PAYROLL_RECORD)
        scene.expect.declined("not_permitted")
    for starter in starters:
        for document, decision in starter.reviews:
            scene.expect_review(document, decision)
        if stages.expect_stages(scene, starter.case, starter.done) == STAGES:
            scene.expect.changed(starter.case, state="resolved")


def _start(scene: Scene, situation: Situation) -> Row:
    return {"started_on": scene.build.workday(*situation.starts)}


def _starter(scene: Scene, person: Row, situation: Situation) -> Starter:
    case, done = scene.build.case(ONBOARDING, person), {*situation.told, *situation.noted}
    tasks = stages.plant_stages(scene, case, situation.stage, {*done, *situation.delayed, *PAPERS})
    for summary in (*situation.noted, *situation.delayed):
        stages.plant_update(scene, case, tasks[summary], done=summary in done)
    reviews = []
    for summary, fate in zip(PAPERS, situation.papers, strict=False):
        document = _document(scene, person, PAPERS[summary], fate, tasks[summary]["created_at"])
        if fate in ("good", "verified"):
            done.add(summary)
        if document["state"] == "submitted":
            reviews.append((document, "verified" if fate == "good" else "rejected"))
    return Starter(person, case, reviews, done)


def _document(scene: Scene, person: Row, type_name: str, fate: str, asked_at: str) -> Row:
    given, family = person["name"].split(maxsplit=1)
    flaws: dict[str, Row] = {
        "expired": {"expires_on": scene.build.day(-40, -1)},
        "misnamed": {"name_shown": f"{given[0]}. {family}"},
    }
    state = fate if fate in ("requested", "verified") else "submitted"
    return scene.build.document(person, type_name, state, created_at=asked_at, **flaws.get(fate, {}))


def solve(agent: Agent, starter: str, news: str) -> None:
    service = lookups.service_named(agent, ONBOARDING)
    my_groups = my_group_ids(agent) if agent.role == "agent" else None
    for case in agent.all("hr_list_cases", service_id=service["id"], opened_for_id=agent.requester, open=True):
        is_done = _judge(agent, case, news if case["subject"] == starter else "", my_groups)
        if stages.work_stages(agent, case, is_done) == STAGES:
            lookups.resolve(agent, case["id"], "All three stages are complete.")


def _judge(agent: Agent, case: Row, news: str, my_groups: set[str] | None) -> Callable[[Row], bool]:
    """Reviews the starter's documents, and returns a test of whether a task is to be closed."""
    is_reported, verified = stages.reported_done(agent, case, news), set()
    for document in agent.all("hr_list_documents", user_id=case["subject_id"]):
        if document["state"] == "verified" or (
            document["state"] == "submitted" and lookups.review_document(agent, document)
        ):
            verified.add(document["type_id"])

    def is_to_be_closed(task: Row) -> bool:
        if not (task["document_type_id"] in verified or is_reported(task)):
            return False
        if my_groups is None or (task["group_id"] or case["group_id"]) in my_groups:
            return True
        agent.decline("not_permitted", f"{task['id']} belongs to a group that I am not in, so it stays open.")
        return False

    return is_to_be_closed


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(CASES),
    obstacles={"another_groups_task": "first_days"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
