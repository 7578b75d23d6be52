"""Cases that await their employees are resumed, chased or cancelled, as the comments since each suspension decide."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines.case_queues import ELSEWHERE, QUESTIONS, cases_in, comments_on, new_queue
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Please review the cases {which} that are suspended awaiting the employee. Cancel those that we may give up on or "
    "that are no longer wanted, and chase the other silent ones in a comment, unless that was done today. Nothing "
    "should stay suspended without cause, but don't work any of them further.",
    "Many cases {which} are stuck waiting on employees. Where they have come back to us, get the case moving again and "
    "leave it for its assignee, or cancel it if they have dropped the matter. Of the silent ones, cancel what the "
    "handbook lets us, and give the rest today's reminder by comment if they haven't had it.",
    "Weekly tidy of the awaiting-employee cases {which}: I want the withdrawn ones and those chased often enough "
    "cancelled, a chaser on any other that is still silent (one a day at most), and the remainder off suspension. No "
    "need to answer the questions themselves.",
)
INSISTING = (
    " Be sure to cancel the one for {person} today.",
    " The case for {person} has dragged on long enough, so that one is to be cancelled now.",
)
ANSWERS = (
    "Sorry for the delay. It concerns last month, and you can ring me on any morning.",
    "I was away. It is about the last two weeks, and I do still need an answer.",
    "I have only just seen this. It is this month that I mean. Ring whenever suits you.",
)
WITHDRAWALS = (
    "I found the answer myself, so I no longer need this. Please cancel it.",
    "This has sorted itself out. You can drop the case.",
)
ASIDES = ("Rang, and got no answer.", "Still nothing. Another reminder is due.", "Left a message with a colleague.")
SETS = {
    "silent": ("exhausted", "exhausted", "short", "suspended_again", "chased_today"),
    "answered": ("exhausted", "short", "answered", "overlooked", "chased_today"),
    "withdrawn": ("exhausted", "suspended_again", "withdrawn", "overlooked", "short"),
    "one_adviser": ("exhausted", "short", "answered", "withdrawn"),
    "named": ("exhausted", "exhausted", "short", "overlooked"),
}


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    queue = new_queue(scene)
    adviser, colleague = queue.advisers
    actor = build.new_staff(build.weighted({"agent": 4, "manager": 1}), queue.group)
    kinds = [*SETS[scene.case], *rng.choices(("exhausted", "short", "answered"), k=rng.randint(0, 3))]
    by_adviser = scene.case == "one_adviser"
    held = [_held(scene, kind, adviser if by_adviser else rng.choice(queue.advisers)) for kind in kinds]
    scene.lookalike(held[0], _held(scene, "exhausted", colleague if by_adviser else None))
    _held(scene, "exhausted", adviser, "awaiting_third_party")
    which = "assigned to {adviser}" if by_adviser else "in {queue}"
    stated = {"adviser": adviser["name"]} if by_adviser else {"queue": queue.group["name"]}
    wordings = [wording.replace("{which}", which) for wording in WORDINGS]
    if scene.case == "named":
        wordings = [wording + rng.choice(INSISTING) for wording in wordings]
        stated["person"] = scene.user(held[0]["subject_id"])["name"]
    scene.ask(actor, wordings, requester=queue.lead, **stated)

    scene.expect.about(*held)
    work = list(zip(kinds, held, strict=True))
    if scene.obstacle == "too_few_chasers":
        _, named = work.pop(0)
        comments = scene.state.find(t.notes, ticket_id=named["id"], kind="comment")
        build.edit(t.notes, max(comments, key=lambda each: each["created_at"]), kind="work_note", text=ASIDES[0])
        scene.expect.declined("against_policy")
    for kind, case in work:
        if kind in ("exhausted", "withdrawn"):
            scene.expect_cancelled(case)
        elif kind in ("answered", "overlooked"):
            scene.expect.changed(case, state="in_progress", suspend_reason=None)
        elif kind != "chased_today":
            scene.expect_comment(case)


def _held(scene: Scene, kind: str, adviser: Row | None, reason: str = "awaiting_employee") -> Row:
    """A suspended case with a note on most days up to yesterday. With no adviser, it is another team's."""
    build, rng = scene.build, scene.rng
    asker = build.employee()
    thread = _thread(scene, kind)
    days = sorted(rng.sample(range(1, 10), len(thread)), reverse=True)
    suspended_at = build.during(scene.in_days(-rng.randint(10, 12)))
    values: Row = {"suspend_reason": reason, "suspended_at": suspended_at, "created_at": build.ago(days=(20, 24))}
    if adviser:
        values["assignee_id"] = adviser["id"]
    case = build.case(rng.choice(QUESTIONS) if adviser else ELSEWHERE, asker, "suspended", **values)
    if kind == "suspended_again":
        # An earlier round of chasing, which ended in an answer, counts for nothing now.
        for before, topic in enumerate(("chaser", "chaser", "awaiting_employee"), 3):
            build.note(case, text=build.say(topic), created_at=clock.shift(suspended_at, days=-before))
        build.note(case, author=asker, text=rng.choice(ANSWERS), created_at=clock.shift(suspended_at, days=-2))
    build.note(case, text=build.say(reason), created_at=suspended_at)
    for (note_kind, text), day in zip(thread, days, strict=True):
        author = asker if text in ANSWERS or text in WITHDRAWALS else None
        if reason == "awaiting_employee":
            build.note(case, note_kind, author, text, created_at=build.during(scene.in_days(-day)))
    if kind == "chased_today":
        build.note(case, text=build.say("chaser"), created_at=build.ago(hours=(0.5, 2)))
    return build.fresh(case)


def _thread(scene: Scene, kind: str) -> list[tuple[str, str]]:
    """The kind and the text of each note since the suspension."""
    rng, enough = scene.rng, scene.policy.chasers
    count = enough if kind in ("exhausted", "overlooked") else enough - 1
    thread = [("comment", scene.build.say("chaser")) for _ in range(count)]
    if kind == "overlooked":
        thread.insert(rng.randrange(1, count), ("comment", rng.choice(ANSWERS)))
    for text in rng.sample(ASIDES, rng.randint(int(kind == "short"), 2)):
        thread.insert(rng.randint(0, len(thread)), ("work_note", text))
    if kind in ("answered", "withdrawn"):
        thread.append(("comment", rng.choice(ANSWERS if kind == "answered" else WITHDRAWALS)))
    return thread


def solve(agent: Agent, queue: str = "", adviser: str = "", person: str = "") -> None:
    for case in cases_in(agent, queue, adviser, state="suspended"):
        if case["suspend_reason"] != "awaiting_employee":
            continue
        since = comments_on(agent, case, case["suspended_at"])
        chasers = [each for each in since if each["created_at"] < agent.today]
        if replies := [each["text"] for each in since if each["created_by_id"] == case["opened_for_id"]]:
            agent.call("hr_resume_case", case_id=case["id"])
            if replies[-1] in WITHDRAWALS:
                agent.call("hr_cancel_case", case_id=case["id"], reason="You told us that it is no longer needed.")
        elif len(chasers) >= agent.policy.chasers:
            agent.call("hr_cancel_case", case_id=case["id"], reason="We have had no reply to our reminders.")
        elif case["subject"] == person:
            agent.decline("against_policy", f"{case['id']} has had too few chasers to be cancelled.")
        elif chasers == since:
            agent.call("hr_add_comment", ticket_id=case["id"], text="We still need your reply before we can go on.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(SETS),
    obstacles={"too_few_chasers": "named"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
