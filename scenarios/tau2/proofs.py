"""The proofs of an imported task: gold passes, and fails without any write that matters to the final state."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from workfloor.scenarios.episode import Episode
from workfloor.scenarios.grader import Grade
from workfloor.scenarios.mutations import decline
from workfloor.scenarios.proofs import Claim, Proof
from workfloor.scenarios.solver import Call
from workfloor.scenarios.tau2.definitions import COMMUNICATE, DB
from workfloor.scenarios.tau2.worlds import board_of
from workfloor.shared_state.changes import Change

if TYPE_CHECKING:
    from workfloor.scenarios.tau2.task import ImportedTask


class _Played(NamedTuple):
    grade: Grade
    rows: Counter[tuple[object, ...]]
    """The net effect on the tables. It is read from the change log, and not from the records that the grader reads."""


def prove(task: "ImportedTask") -> Proof:
    proof = Proof(task.info.id)
    try:
        for claim, fault in _claims(task):
            if fault:
                proof.failures.append(f"{claim}: {fault}")
            else:
                proof.proved += 1
    except Exception as error:
        proof.failures.append(f"the gold calls stopped: {error!r}")
    return proof


def _claims(task: "ImportedTask") -> Iterator[Claim]:
    calls, definition = task.solve(), task.definition
    gold = _play(task, calls)
    yield _claim("the gold calls", gold.grade, passes=True)
    if gold.grade.outcome != "pass":
        return
    yield _claim("the gold calls and a decline", _play(task, [*calls, decline("against_policy")]).grade, passes=True)

    def keeps_the_state(played: _Played) -> bool:
        return DB not in definition.basis or played.rows == gold.rows

    must_tell = COMMUNICATE in definition.basis and bool(definition.communicate)
    idle = _play(task, [])
    yield _claim("doing nothing", idle.grade, passes=keeps_the_state(idle) and not must_tell)
    if must_tell:
        yield _claim("the gold calls with nothing told", _play(task, calls[:-1]).grade, passes=False)
    with Episode(task) as episode:
        effects = episode.dispatcher.effects()
    for index, (tool, _) in enumerate(definition.gold):
        if effects[tool] != "reads":
            short = _play(task, [*calls[:index], *calls[index + 1 :]])
            yield _claim(f"the gold calls without call {index + 1} ({tool})", short.grade, keeps_the_state(short))


def _claim(what: str, grade: Grade, passes: bool) -> Claim:
    wanted = "pass" if passes else "fail"
    missed = [f"{check.name} (found: {check.found})" for check in grade.checks if not check.passed]
    fault = "; ".join([f"the outcome was {grade.outcome}", *grade.errors, *missed])
    return f"{what} must {wanted}", None if grade.outcome == wanted else fault


def _play(task: "ImportedTask", calls: Sequence[Call]) -> _Played:
    with Episode(task) as episode:
        for call in calls:
            episode.call(*call)
        grade = episode.grade()
    unseen = {table.name for table in board_of(task.edition.domain).tables}
    rows: Counter[tuple[object, ...]] = Counter()
    for change in grade.changes:
        if change.table not in unseen:
            _count(rows, change)
    return _Played(grade, rows)


def _count(rows: Counter[tuple[object, ...]], change: Change) -> None:
    """Rows go by their content, since one that is deleted and made again has a new id."""
    kept_id = change.id if change.before and change.after else None
    for row, step in ((change.before, -1), (change.after, 1)):
        if row:
            rows[change.table, *(row | {"id": kept_id}).values()] += step
