"""Commands about what there is: servers, tasks, their solutions and their proofs."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

import workfloor
from workfloor._cli.output import FAILED, AsJson, count, say, say_json, say_table

if TYPE_CHECKING:
    from workfloor.scenarios.catalogue import TaskInfo
    from workfloor.scenarios.proofs import Proof

Pattern = Annotated[
    str, typer.Argument(help="A shell-style pattern over the pinned task ids, one task's full id, or smoke or lite.")
]
Task = Annotated[str, typer.Argument(help="A task's id: domain/family/number.")]


def servers(as_json: AsJson = False) -> None:
    """List the servers, with their tools and tables."""
    from workfloor.servers.registry import SERVERS, load_server

    found = [load_server(name) for name in SERVERS]
    if as_json:
        say_json([{"name": s.name, "tools": list(s.tools), "tables": [t.name for t in s.tables]} for s in found])
    else:
        say_table(("server", "tools", "tables"), ((each.name, len(each.tools), len(each.tables)) for each in found))


def tasks(pattern: Pattern = "*", as_json: AsJson = False) -> None:
    """List the pinned tasks."""
    from workfloor._cli.steps import count_steps
    from workfloor.scenarios.catalogue import IMPORTED_DOMAINS
    from workfloor.scenarios.solver import reference_length

    found = workfloor.tasks(pattern)
    # These are not kept between commands, since another import may change them.
    imported = {task.id: reference_length(task.id) for task in found if task.domain in IMPORTED_DOMAINS}
    steps = count_steps([task.id for task in found if task.id not in imported]) | imported
    if as_json:
        names = ("id", "domain", "family", "split", "feasible")
        say_json([{name: getattr(task, name) for name in names} | {"steps": steps[task.id]} for task in found])
    else:
        rows = ((task.id, task.split, "yes" if task.feasible else "no", steps[task.id]) for task in found)
        say_table(("task", "split", "feasible", "steps"), rows)


def solve(task: Task, as_json: AsJson = False) -> None:
    """Print the calls of a task's reference solution."""
    calls = workfloor.solve(task)
    if as_json:
        say_json([{"tool": call.tool, "arguments": call.arguments} for call in calls])
    else:
        say("\n".join(f"{call.tool} {json.dumps(call.arguments, ensure_ascii=False)}" for call in calls))


def check(
    pattern: Pattern = "*",
    unpinned: Annotated[
        int, typer.Option(min=0, metavar="N", help="Also prove N unpinned numbers of each family that has any.")
    ] = 0,
    jobs: Annotated[int, typer.Option(min=1, max=60, metavar="N", help="How many processes prove at once.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Prove that the grader passes right work and fails wrong work."""
    found = workfloor.tasks(pattern)
    ids = list(dict.fromkeys([*(task.id for task in found), *_unpinned(found, unpinned)]))
    proofs = []
    for proof in _prove_all(ids, jobs):
        proofs.append(proof)
        if not as_json:
            for failure in proof.failures:
                say(f"FAILED {proof.task}: {failure}")
    unsound = sum(bool(proof.failures) for proof in proofs)
    if as_json:
        say_json([{"task": proof.task, "proved": proof.proved, "failures": proof.failures} for proof in proofs])
    else:
        held = count(sum(proof.proved for proof in proofs), "proof")
        say(f"{len(proofs) - unsound} of {count(len(proofs), 'task')} proved; {held} held.")
    if unsound:
        raise typer.Exit(FAILED)


def _unpinned(found: Sequence["TaskInfo"], each: int) -> Iterator[str]:
    from workfloor.scenarios.catalogue import IMPORTED_DOMAINS

    endless = [task for task in found if each and task.domain not in IMPORTED_DOMAINS]
    for domain, family in dict.fromkeys((task.domain, task.family) for task in endless):
        last = _last_pinned(domain, family)
        yield from (f"{domain}/{family}/{number}" for number in range(last + 1, last + 1 + each))


def _last_pinned(domain: str, family: str) -> int:
    from workfloor.scenarios.catalogue import OWN_DOMAINS

    # There a number is the seed of a world that every family shares, and a family may be a file with nothing pinned.
    pattern = f"{domain}/*" if domain in OWN_DOMAINS else f"{domain}/{family}/*"
    return max(task.number for task in workfloor.tasks(pattern))


def _prove_all(ids: Sequence[str], jobs: int) -> Iterator["Proof"]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    from workfloor.scenarios.proofs import prove

    if jobs == 1:
        yield from map(prove, ids)
        return
    # A forked child would inherit open SQLite connections, which SQLite forbids.
    with ProcessPoolExecutor(min(jobs, len(ids)), get_context("spawn")) as pool:
        yield from pool.map(prove, ids)
