"""A colleague has found a problem's cause and a way round it, which are to be recorded and passed on."""

import re
from collections.abc import Sequence

from workfloor.scenarios.evidence import Evidence
from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.builder import Fault
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

STATED = (
    '{colleague} has got to the bottom of the problem on {host}. Root cause: "{cause}". Workaround: "{workaround}". '
    "Please record both, and keep to those exact words wherever you use them.",
    'From {colleague}, for the open problem on {host}: the cause is "{cause}" and the workaround is "{workaround}". '
    "Can you put them on the record? Quote them, don't paraphrase, there or anywhere else.",
    'Please update the {host} problem with what {colleague} found: workaround "{workaround}", root cause "{cause}". '
    "Word for word, wherever they go.",
)
NOTED = (
    "{colleague} has worked out the problem on {host} and wrote it up somewhere on the ticket or its tasks, but never "
    "filled in the root cause and workaround. Please do, keeping to the quoted words wherever you use them.",
    "The open problem on {host} still shows no root cause or workaround, though {colleague} left both in its notes or "
    "on a task. Can you record them? Quote them, don't paraphrase, there or anywhere else.",
    "Dig {colleague}'s root cause and workaround out of the notes or tasks of the {host} problem and record them "
    "properly, please. Word for word, wherever they go.",
)
STRAY = (
    "Before that, link the open ticket that {caller} has on that item to the problem: it's the same fault.",
    "{caller}'s open incident on it was never linked to the problem, so do that first.",
    "Start by adding the open incident from {caller} to the problem, as it belongs there too.",
)
CLOSE_TASK = (
    "That finishes the task they still have open on it, so close that.",
    "Their open task on the problem is done and can be closed.",
    "And mark their remaining task there as done.",
)
ARTICLE = (
    "Then write a new article for {readers}, under that item's service, giving the workaround, and send it for review.",
    "We also want the workaround in a new article for {readers}, filed under the item's service. Get it into review.",
    "Last, draft a new article with the workaround for {readers} (same service as the item) and submit it for review.",
)
READERS = {"all employees": "everyone", "the whole company": "everyone", "IT staff only": "it_staff"}

FINDINGS = (
    'Found it. Root cause: "{cause}". Workaround: "{workaround}".',
    'Confirmed in the logs. The cause is "{cause}", and for now the workaround is "{workaround}".',
    'Analysis finished. Tested workaround: "{workaround}". Underlying cause: "{cause}".',
)
CORRECTIONS = (
    'What I suggested earlier did not hold. New workaround: "{workaround}". The rest stands.',
    'Correction: drop my first stopgap, which made things worse. The workaround is "{workaround}".',
)
GUESSES = (
    'Only a hunch, not checked. Possible cause: "{cause}".',
    'Overheard from another team, and untested. Their cause: "{cause}".',
)
POOR_ADVICE = ("Restart it every night", "Fail over to the standby", "Turn off the health checks", "Clear every cache")


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    host = build.ci()
    group, twin = build.support_group(host), build.twin_ci(host)
    actor, colleague = build.staff(group=group), build.staff(group=group)
    fault, twin_fault = build.fault(host, documented=False), build.fault(twin)
    problem, twin_problem = (_problem(scene, each, colleague) for each in (fault, twin_fault))
    scene.lookalike(problem, twin_problem)
    incidents = [_report(scene, fault, problem) for _ in range(rng.randint(2, 4))]
    scene.lookalike(incidents[0], _report(scene, twin_fault, twin_problem))
    build.incident(fault=fault, state="resolved", problem_id=problem["id"])
    build.incident(fault=build.fault(host, other_than=fault))

    cause, workaround = fault.root_cause.rstrip("."), fault.workaround.rstrip(".")
    stated = {"colleague": colleague["name"], "host": host["name"]}
    if scene.case == "stated":
        scene.ask(actor, STATED, cause=cause, workaround=workaround, **stated)
    elif scene.case == "stray":
        caller = build.employee()
        incidents.append(build.incident(host, caller, fault))
        scene.lookalike(incidents[-1], build.incident(twin, build.namesake(caller), twin_fault))
        expect.changed(incidents[-1], problem_id=problem["id"])
        scene.ask(actor, _joined(STATED, STRAY), cause=cause, workaround=workaround, caller=caller["name"], **stated)
    else:
        _write_up(scene, problem, fault, colleague)
        _ask_from_notes(scene, actor, problem, colleague, workaround, stated)

    if scene.obstacle == "with_another_group":
        scene.put_out_of_reach(problem, actor)
        expect.about(problem, *incidents)
        expect.declined("not_permitted")
        return

    expect.changed(problem, root_cause=Mentions(cause), workaround=Mentions(workaround))
    for incident in incidents:
        scene.expect_comment(incident, workaround)


def _ask_from_notes(scene: Scene, actor: Row, problem: Row, colleague: Row, workaround: str, stated: Row) -> None:
    build, expect = scene.build, scene.expect
    if scene.case == "close_task":
        theirs = build.task(problem, assignee_id=colleague["id"], summary="Analyse the root cause")
        someone_else = build.member(problem["group_id"], other_than=colleague["id"])
        scene.lookalike(theirs, build.task(problem, assignee_id=someone_else["id"]))
        expect.changed(theirs, state="done")
        scene.ask(actor, _joined(NOTED, ["{finished}"]), finished=scene.rng.choice(CLOSE_TASK), **stated)
    elif scene.case == "article":
        readers = scene.rng.choice(list(READERS))
        base = build.pick(t.knowledge_bases, audience=READERS[readers])
        article = expect.created(t.articles)
        expect.changed(article, knowledge_base_id=base["id"], service_id=problem["service_id"])
        expect.changed(article, body=Mentions(workaround), state="in_review")
        scene.ask(actor, _joined(NOTED, ARTICLE), readers=readers, **stated)
    else:
        scene.ask(actor, NOTED, **stated)


def _problem(scene: Scene, fault: Fault, colleague: Row) -> Row:
    people = {"assignee_id": colleague["id"], "created_by_id": colleague["id"]}
    return scene.build.problem(fault=fault, created_at=scene.build.ago(days=(9, 25)), **people)


def _report(scene: Scene, fault: Fault, problem: Row) -> Row:
    build = scene.build
    return build.incident(
        fault=build.fault(fault.ci, keyword=fault.keyword),
        hold_reason=scene.rng.choice((None, "awaiting_problem", "awaiting_problem", "awaiting_caller")),
        problem_id=problem["id"],
        created_at=build.ago(days=(1, 9)),
    )


def _write_up(scene: Scene, problem: Row, fault: Fault, colleague: Row) -> None:
    """The findings, in a note or a closed task and perhaps corrected since, beside someone else's guess."""
    build, rng = scene.build, scene.rng
    cause, workaround, poor = fault.root_cause.rstrip("."), fault.workaround.rstrip("."), rng.choice(POOR_ADVICE)
    corrected, found_at = build.chance(0.6), build.ago(days=(3, 6))
    findings = rng.choice(FINDINGS).format(cause=cause, workaround=poor if corrected else workaround)
    if build.chance(0.5):
        build.note(problem, author=colleague, text=findings, at=found_at)
    else:
        build.task(problem, "done", assignee_id=colleague["id"], close_notes=findings, closed_at=found_at)
    if corrected:
        correction = rng.choice(CORRECTIONS).format(workaround=workaround)
        build.note(problem, author=colleague, text=correction, at=build.ago(days=(0.2, 2)))
    guess = build.fault(fault.ci, other_than=fault).root_cause.rstrip(".")
    guesser = build.member(problem["group_id"], other_than=colleague["id"])
    build.note(problem, author=guesser, text=rng.choice(GUESSES).format(cause=guess), at=build.ago(days=(0.2, 8)))

    def test(evidence: Evidence) -> str | None:
        row = evidence.state.get(t.problems, problem["id"])
        recorded = f"{row['root_cause']} {row['workaround']}"
        return next((wrong for wrong in (guess, poor) if Mentions(wrong).accepts(recorded)), None)

    scene.expect.that(f"{problem['id']} records neither a guess nor withdrawn advice", test)


def _joined(wordings: Sequence[str], extras: Sequence[str]) -> list[str]:
    return [f"{wording} {extra}" for wording in wordings for extra in extras]


def solve(
    agent: Agent,
    colleague: str,
    host: str,
    cause: str | None = None,
    workaround: str | None = None,
    caller: str | None = None,
    readers: str | None = None,
    finished: str | None = None,
) -> None:
    ci = lookups.find_ci(agent, host)
    found = agent.one("itsm_list_problems", ci_id=ci["id"], open=True)
    problem = agent.call("itsm_get_problem", problem_id=found["id"])
    if problem["created_by_id"] != agent.me and problem["group_id"] not in lookups.my_group_ids(agent):
        agent.decline("not_permitted", f"{problem['id']} is with {problem['group']}, which I am not in.")
        return
    if caller:
        namesakes = {person["id"] for person in lookups.find_people(agent, caller)}
        stray = agent.one("itsm_list_incidents", lambda each: each["caller_id"] in namesakes, ci_id=ci["id"], open=True)
        agent.call("itsm_update_incident", incident_id=stray["id"], problem_id=problem["id"])
    if cause is None or workaround is None:
        author_id = lookups.find_person(agent, colleague)["id"]
        tasks = agent.all("itsm_list_tasks", ticket_id=problem["id"], assignee_id=author_id)
        cause, workaround = _read_findings(agent, problem, author_id, tasks)
        for task in tasks if finished else ():
            if task["state"] == "open":
                agent.call("itsm_close_task", task_id=task["id"], outcome="done")
    agent.call("itsm_update_problem", problem_id=problem["id"], root_cause=cause, workaround=workaround)
    for incident in agent.all("itsm_list_incidents", problem_id=problem["id"], open=True):
        agent.call("itsm_add_comment", ticket_id=incident["id"], text=f"Until this is fixed: {workaround}.")
    if readers:
        base = agent.one("itsm_list_knowledge_bases", lambda each: each["audience"] == READERS[readers])
        text = {"title": f"Working round the fault on {host}", "body": f"{workaround}."}
        draft = agent.call("itsm_create_article", knowledge_base_id=base["id"], service_id=ci["service_id"], **text)
        agent.call("itsm_submit_article", article_id=draft["id"])


def _read_findings(agent: Agent, problem: Row, author_id: str, tasks: list[Row]) -> tuple[str, str]:
    """The cause and the workaround that the author gave last."""
    notes = agent.all("itsm_list_notes", ticket_id=problem["id"], created_by_id=author_id)
    written = [(note["created_at"], note["text"]) for note in notes]
    written += [(task["closed_at"], task["close_notes"]) for task in tasks if task["state"] == "done"]
    text = " ".join(words for _, words in sorted(written)).replace("Workaround", "workaround")
    quoted = dict(re.findall(r'(cause|workaround)(?::| is) "([^"]+)"', text))
    return quoted["cause"], quoted["workaround"]


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("stated", "stray", "noted", "close_task", "article"),
    obstacles={"with_another_group": "stated"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
