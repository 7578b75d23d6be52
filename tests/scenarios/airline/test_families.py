"""What holds of the airline suite as a whole. `workfloor check` runs the same proofs on more numbers."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

import workfloor
from workfloor.scenarios.airline.domain import DOMAIN, WRITES
from workfloor.scenarios.catalogue import family_names, load_family
from workfloor.scenarios.proofs import prove
from workfloor.scenarios.survey import Survey
from workfloor.scenarios.task import load_task

FAMILIES = family_names("airline")
SURVEYED = range(1000, 1120)


def pinned(family="*"):
    return [load_task(task.id) for task in workfloor.tasks(f"airline/{family}/*")]


@pytest.mark.proofs
@pytest.mark.parametrize("family", FAMILIES)
def test_every_pinned_task_is_proved(family):
    proofs = [prove(task.info.id) for task in pinned(family)]
    assert {proof.task: proof.failures for proof in proofs if proof.failures} == {}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_right_record_cannot_be_guessed_from_its_id(family):
    survey = Survey()
    for number in SURVEYED:
        survey.add(load_task(f"airline/{family}/{number}"))
    assert survey.right_is_later
    assert survey.tells() == {}


@pytest.mark.parametrize("family", FAMILIES)
def test_pinned_tasks_differ_in_wording_airline_and_what_is_right(family):
    tasks = pinned(family)
    assert len({task.request.wording for task in tasks}) >= 2
    assert len({task.firm for task in tasks}) >= 2
    assert len(load_family("airline", family).cases) >= 4
    outcomes = [tuple(check.name for check in task.expect.checks) for task in tasks if task.info.feasible]
    assert len(set(outcomes)) >= 0.75 * len(outcomes)


def test_an_infeasible_tasks_caller_says_just_what_its_twins_does():
    for task in pinned():
        info = task.info
        twin = load_task(f"airline/{info.family}/{task.family.twin(info.family, info.number)}")
        assert (task.assignment, task.firm) == (twin.assignment, twin.firm)


def test_no_opening_says_who_is_calling():
    assert [task.info.id for task in pinned() if re.search(r"TRAV\d|\b\d{5}\b", task.request.text)] == []


def test_the_suite_has_the_promised_size_and_mix():
    tasks = pinned()
    assert len(FAMILIES) >= 12
    assert len(tasks) >= 100
    assert 0.15 <= sum(not task.info.feasible for task in tasks) / len(tasks) <= 0.25
    assert {task.firm for task in tasks} == set(DOMAIN.worlds)
    called = {call.tool for task in tasks for call in workfloor.solve(task.info.id)}
    assert called >= {*WRITES, "transfer_to_human_agents", "submit_answer", "decline_request"}


def test_the_splits_share_no_wording():
    splits = defaultdict(set)
    for task in pinned():
        splits[re.sub(r"{\w+}", "_", task.request.wording)].add(task.info.split)
    assert set(map(frozenset, splits.values())) == {frozenset({"train"}), frozenset({"test"})}


def test_the_page_gives_the_present_families_and_counts():
    page = (Path(__file__).parents[3] / "docs" / "airline.md").read_text(encoding="utf-8")
    tasks = workfloor.tasks("airline/*")
    train, infeasible = sum(task.split == "train" for task in tasks), sum(not task.feasible for task in tasks)
    assert f"{len(tasks)} pinned tasks, {train} in `train` and {len(tasks) - train} in `test`" in page
    assert f"{infeasible} of them are infeasible" in page
    assert [name for name in FAMILIES if f"| `{name}` | {load_family('airline', name).split} |" not in page] == []
