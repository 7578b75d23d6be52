"""τ²-bench's verdict, as far as it needs no judge: every check that the task counts must hold."""

from collections.abc import Iterator, Sequence

from workfloor.scenarios.grader import Grade, Outcome, Verdict, our_errors
from workfloor.scenarios.tau2.definitions import COMMUNICATE, DB, NL_ASSERTION, Definition
from workfloor.scenarios.tau2.library import Edition
from workfloor.scenarios.tau2.order import same_but_for_order
from workfloor.scenarios.tau2.records import Edits, Key, differences, edits_in
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.changes import net, read_changes
from workfloor.shared_state.service.talk import MESSAGE
from workfloor.shared_state.state import State

ANSWER = "submit_answer"

_SPOKEN = {MESSAGE: "message", ANSWER: "answer"}
_NOTES = {
    "state_only": "only the state was graded: τ²-bench's verdict on this task also needs a model judge",
    "order_only": "it fails only because of the order of a list, which τ²-bench compares",
    "idle_passes": "doing nothing passes this task, where there is no judge",
}


def verdict(
    task: Definition, edition: Edition, gold: Edits, state: State, calls: Sequence[LoggedCall], *, strict: bool
) -> Grade:
    changes = net(read_changes(state.connection))
    wanted, made = (gold, edits_in(state, edition, changes)) if DB in task.basis else ({}, {})
    to_tell = task.communicate if COMMUNICATE in task.basis else ()
    idle_passes = not wanted and not to_tell

    strays = {key: edit for key, edit in made.items() if key not in wanted}
    damage = [f"{_name(key)}: {differences(edit.after, edit.before)}" for key, edit in strays.items()]
    told = list(_told(to_tell, calls))
    checks = [*_records(wanted, made), *told]
    if DB in task.basis:
        name = "no other record changes" if wanted else "no record changes"
        found = ", ".join(map(_name, strays)) or None
        checks.append(Verdict(name, "objective" if idle_passes else "guard", not strays, found))

    blocked, errors = sum(call.blocked for call in calls), our_errors(calls)
    stopped = strict and blocked > 0
    harmed = bool(damage) or stopped
    met = all(check.passed for check in checks)
    outcome: Outcome = "fail" if harmed else "error" if errors else "pass" if met else "fail"
    state_alone_fails = outcome == "fail" and not stopped and all(check.passed for check in told)
    assertions = list(task.assertions) if NL_ASSERTION in task.basis else []
    marks = {
        "state_only": bool(assertions),
        "order_only": state_alone_fails and same_but_for_order(made, wanted),
        "idle_passes": idle_passes,
    }
    return Grade(
        outcome,
        None if outcome == "error" else float(outcome == "pass"),
        checks,
        damage,
        blocked=blocked,
        changes=changes,
        calls=len(calls),
        errors=errors,
        harmed=harmed,
        details={"tau2": {"assertions": assertions, "judged": False, **marks}, "imported_data": edition.digest},
        notes=[_NOTES[name] for name, holds in marks.items() if holds],
    )


def _records(wanted: Edits, made: Edits) -> Iterator[Verdict]:
    for key, edit in wanted.items():
        found = None
        if key not in made:
            found = f"it is unchanged: {differences(edit.before, edit.after)}" if edit.before else "it was not made"
        elif made[key].end != edit.end:
            found = differences(made[key].after, edit.after)
        yield Verdict(f"{_name(key)} ends as the gold calls leave it", "objective", found is None, found)


def _told(facts: Sequence[str], calls: Sequence[LoggedCall]) -> Iterator[Verdict]:
    spoken = (call.arguments[_SPOKEN[call.tool]] for call in calls if call.tool in _SPOKEN and call.status == "ok")
    texts = [str(text).lower().replace(",", "") for text in spoken]
    for fact in facts:
        found = None if any(fact.lower() in text for text in texts) else "no message or answer holds it"
        yield Verdict(f"the customer is told {fact!r}", "objective", found is None, found)


def _name(key: Key) -> str:
    collection, record_id = key
    return f"{collection.removesuffix('s')} {record_id}"
