"""The tool sets that are made from a task: those that it needs, and so many others."""

import hashlib
from dataclasses import replace
from functools import lru_cache

from workfloor.scenarios.episode import Episode
from workfloor.scenarios.solver import play
from workfloor.scenarios.task import Task, plant
from workfloor.servers.registry import load_server
from workfloor.shared_state.service.talk import TRANSFER


def tool_names(task: Task, extra: int) -> tuple[str, ...]:
    """The needed tools and `extra` others, sorted, without the desk's. Twins get the same."""
    needed, others = _divide(task)
    return tuple(sorted(needed + others[:extra]))


@lru_cache(maxsize=512)
def _divide(task: Task) -> tuple[list[str], list[str]]:
    """The tools that the role may use: the needed ones, and the rest in the order in which they are added."""
    info = task.info
    numbers = task.family.twins(info.family, info.number)
    called = {tool for number in numbers for tool in _called(_twin(task, number))}
    # A transfer is always open to a line's agent. Offered only where it is due, it would give the decision away.
    called.add(TRANSFER)
    wanted = called | {read for tool in called for read in task.domain.precautions.get(tool, ())}
    with Episode(task) as episode:
        offered = episode.dispatcher.input_schema
        usable = [name for server in task.domain.servers for name in load_server(server).tools if offered(name)]

    def rank(name: str) -> bytes:
        return hashlib.sha256(f"{info.domain}/{info.family}/{numbers[0]}/{name}".encode()).digest()

    others = sorted((name for name in usable if name not in wanted), key=rank)
    return [name for name in usable if name in wanted], others


def _twin(task: Task, number: int) -> Task:
    info = task.info
    if number == info.number:
        return task
    feasible = task.family.variant(info.family, number).obstacle is None
    return plant(replace(info, number=number, feasible=feasible), task.family)


def _called(task: Task) -> set[str]:
    called = set()
    for solver in (task.family.solve, *task.family.routes):
        with Episode(task) as episode:
            called |= {call.tool for call in play(episode, solver).made}
    return called
