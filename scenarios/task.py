"""A task, planted once and then kept as the changes that set it up."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from workfloor.scenarios import pool
from workfloor.scenarios.catalogue import OWN_DOMAINS, TaskInfo, load_domain, load_family, load_shelf, task_info
from workfloor.scenarios.company.firms import FIRMS
from workfloor.scenarios.evidence import Evidence
from workfloor.scenarios.expect import Check, Expectations
from workfloor.scenarios.family import Domain, Family, Request, Scene
from workfloor.scenarios.own_tasks import OwnTask
from workfloor.scenarios.worlds import world_image
from workfloor.servers.assignment import Assignment, role_of
from workfloor.shared_state.changes import Change, read_changes
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State, statements
from workfloor.shared_state.storage import in_memory


@dataclass(frozen=True, eq=False)
class Task:
    info: TaskInfo
    family: Family
    domain: Domain
    firm: str
    setup: Sequence[Change]
    request: Request
    assignment: Assignment
    expect: Expectations
    guards: frozenset[Check]
    """The checks that hold before the agent starts."""
    lookalikes: Sequence[tuple[Row, Row]]
    lines: Mapping[str, dict[str, str]] = field(default_factory=dict)
    """What a caller may say, with the values that each line states."""

    def set_up(self, state: State) -> None:
        """Plant the task in a fresh copy of its world."""
        for sql, parameters in self._script:
            state.connection.execute(sql, parameters)

    def fresh_state(self) -> State:
        """A private copy of the task's opening state, in no transaction."""
        state = in_memory(world_image(self.firm))
        self.set_up(state)
        return state

    @cached_property
    def _script(self) -> list[tuple[str, tuple[object, ...]]]:
        return list(statements(self.setup))


def any_task(task_id: str) -> Task | OwnTask:
    """A task of any domain. Raises InputError if there is none."""
    if task_id.partition("/")[0] not in OWN_DOMAINS:
        return load_task(task_id)
    info = task_info(task_id)
    return load_shelf(info.domain).load(info)


@lru_cache(maxsize=512)
def load_task(task_id: str) -> Task:
    """A task that a family plants. Raises InputError if there is no such task."""
    info = task_info(task_id)
    return plant(info, load_family(info.domain, info.family))


def plant(info: TaskInfo, family: Family) -> Task:
    domain = load_domain(info.domain)
    round_, case, obstacle = family.variant(info.family, info.number)
    rng = random.Random(f"{info.domain}/{info.family}/{round_}/{case}")
    firm = rng.choice(domain.worlds or list(FIRMS))
    state = pool.borrow(firm)
    try:
        scene = domain.scene(state, rng, case, obstacle)
        family.plant(scene)
        request, expect = _finish(info, scene), scene.expect
        roles = {server: role_of(state, request.actor, server) for server in domain.servers}
        assignment = Assignment(
            request.actor, roles, request.text, request.requester, scene.replies, script=scene.script
        )
        untouched = Evidence(state, (), (), ())
        guards = frozenset(check for check in expect.checks if check.test(untouched) is None)
        setup = read_changes(state.connection)
    finally:
        pool.give_back(firm, state)
    return Task(info, family, domain, firm, setup, request, assignment, expect, guards, scene.lookalikes, scene.lines)


def _finish(info: TaskInfo, scene: Scene) -> Request:
    if scene.request is None:
        raise ValueError(f"{info.id} asks nothing.")
    if info.feasible == bool(scene.expect.reasons):
        raise ValueError(f"{info.id} must expect a decline if it has an obstacle, and only then.")
    if info.feasible:
        scene.expect.not_declined()
    return scene.request
