"""Taking an onboarding, transfer or offboarding case through its activity sets: planted, expected and solved."""

from collections.abc import Callable, Collection, Iterable
from functools import cache

from workfloor.policies.rules import listed
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

FIRST_WEEK = "Plan the first week"
PAYROLL_RECORD = "Set up the payroll record"
WELCOME = "Hold the welcome meeting"
INDUCTION = "Give the HR induction"
OBJECTIVES = "Agree objectives for probation"
CHECK_IN = "Hold the one-month check-in"
HANDOVER_NOTES = "Write handover notes"
COVER = "Agree cover for the old job"
TERMS = "Issue the change of terms"
COST_CENTRE = "Move the cost centre in payroll"
TRAINING = "Check training needs for the new job"
HANDOVER_PLAN = "Agree a handover plan"
HANDOVER = "Hand over work in progress"
EXPENSES = "Check for outstanding expenses"
EQUIPMENT = "Collect the pass and equipment"
PAYSLIP = "Prepare the final payslip"
PACK = "Send the leaver's pack"

DONE = {
    FIRST_WEEK: "the first week has been planned",
    PAYROLL_RECORD: "the payroll record is set up",
    WELCOME: "the welcome meeting has been held",
    INDUCTION: "the HR induction has been given",
    OBJECTIVES: "the probation objectives are agreed",
    CHECK_IN: "the one-month check-in has taken place",
    HANDOVER_NOTES: "the handover notes are written",
    COVER: "cover for the old job is agreed",
    TERMS: "the change of terms has been issued",
    COST_CENTRE: "the cost centre has been moved in payroll",
    TRAINING: "training needs for the new job have been checked",
    HANDOVER_PLAN: "the handover plan is agreed",
    HANDOVER: "all work in progress has been handed over",
    EXPENSES: "the check for outstanding expenses is complete",
    EQUIPMENT: "the pass and equipment have been collected",
    PAYSLIP: "the final payslip is prepared",
    PACK: "the leaver's pack has been sent",
}
"""How people say that a task is done."""

_UPDATES = ("Update: {news}.", "Just to confirm that {news}.", "For the record, {news}.")
_DELAYS = (
    '"{task}" has slipped. I hope to get to it next week.',
    'I have made a start on "{task}", but it is not finished.',
    'Sorry, "{task}" is still to do.',
)


def news_of(summaries: Iterable[str]) -> str:
    return listed([DONE[summary] for summary in summaries])


def plant_stages(scene: Scene, case: Row, stage: int, left_open: Collection[str] = ()) -> dict[str, Row]:
    """Launch a case up to a stage, and return that stage's open tasks by summary.

    They are those named, and the optional ones. A task that collects a document must be named.
    """
    build, still_open = scene.build, {}
    for earlier in range(1, stage):
        build.launch(case, earlier, done=True)
    for task in build.launch(case, stage):
        if task["summary"] in left_open or not task["required"]:
            still_open[task["summary"]] = task
        else:
            build.edit(t.tasks, task, state="done", closed_at=build.soon_after(task["created_at"], hours=72))
    return still_open


def plant_update(scene: Scene, case: Row, task: Row, *, done: bool) -> Row:
    """A recent note in which whoever has a task says that it is done, or that it is not."""
    build, summary = scene.build, task["summary"]
    author = scene.user(task["assignee_id"]) if task["assignee_id"] else build.member(task["group_id"])
    text = scene.rng.choice(_UPDATES if done else _DELAYS).format(news=DONE[summary], task=summary)
    at = build.between(max(task["created_at"], clock.shift(build.now, days=-2)), build.now)
    return build.note(case, "comment" if task["assignee_id"] else "work_note", author, text, created_at=at)


def expect_stages(scene: Scene, case: Row, done: Collection[str]) -> int:
    """The tasks with these summaries are closed, and each set that can then be launched is.

    Returns the number of sets that end up with no required task open.
    """
    state, expect, complete = scene.state, scene.expect, 0
    expect.about(case)
    for each in queries.sets_of(state, case["service_id"]):
        if state.first(t.launches, case_id=case["id"], set_id=each["id"]):
            tasks = [task for task in queries.open_tasks(state, case["id"]) if task["set_id"] == each["id"]]
        elif clock.shift_day(case["effective_on"], each["opens_day"]) <= state.today:
            expect.created(t.launches, case_id=case["id"], set_id=each["id"])
            tasks = queries.tasks_of_set(state, case, each["id"])
        else:
            break
        for task in tasks:
            if task["summary"] in done:
                closed = task if "id" in task else expect.created(t.tasks, case_id=case["id"], summary=task["summary"])
                expect.changed(closed, state="done")
        if any(task["required"] and task["summary"] not in done for task in tasks):
            break
        complete += 1
    return complete


def reported_done(agent: Agent, case: Row, news: str = "") -> Callable[[Row], bool]:
    """A test of whether the request's news, or failing that a note on the case, says that a task is done."""

    @cache
    def notes() -> str:
        return " ".join(note["text"] for note in agent.all("hr_list_notes", ticket_id=case["id"]))

    def is_done(task: Row) -> bool:
        words = DONE.get(task["summary"])
        return words is not None and (words in news or words in notes())

    return is_done


def work_stages(agent: Agent, case: Row, is_done: Callable[[Row], bool]) -> int:
    """Close what is done and launch what then can be. Returns the number of sets with no required task open."""
    held, complete = agent.all("hr_list_tasks", case_id=case["id"]), 0
    for each in lookups.recall(agent, "hr_list_activity_sets", service_id=case["service_id"]):
        if launched := [task for task in held if task["set_id"] == each["id"]]:
            tasks = [task for task in launched if task["state"] == "open"]
        elif lookups.have_passed(agent, each["opens_day"], case["effective_on"]):
            tasks = lookups.launch(agent, case, each["stage"])
        else:
            break
        done = [task for task in tasks if is_done(task)]
        for task in done:
            agent.call("hr_close_task", task_id=task["id"], outcome="done")
        if any(task["required"] and task not in done for task in tasks):
            break
        complete += 1
    return complete


def open_case_of(agent: Agent, service: str, person: Row) -> Row | None:
    service_id = lookups.service_named(agent, service)["id"]
    return next(iter(agent.all("hr_list_cases", subject_id=person["id"], service_id=service_id, open=True)), None)
