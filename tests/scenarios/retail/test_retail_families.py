"""What holds of the retail suite as a whole. `workfloor check` runs the same proofs on more numbers."""

import re
from collections import defaultdict
from pathlib import Path
from statistics import mean

import pytest

import workfloor
from workfloor.scenarios.catalogue import family_names, load_family
from workfloor.scenarios.proofs import prove
from workfloor.scenarios.retail.domain import DOMAIN, WRITES
from workfloor.scenarios.survey import Survey
from workfloor.scenarios.task import load_task

FAMILIES = family_names("retail")


def pinned(family="*"):
    return [load_task(task.id) for task in workfloor.tasks(f"retail/{family}/*")]


@pytest.mark.proofs
@pytest.mark.parametrize("family", FAMILIES)
def test_every_pinned_task_is_proved(family):
    proofs = [prove(task.info.id) for task in pinned(family)]
    assert {proof.task: proof.failures for proof in proofs if proof.failures} == {}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_right_record_cannot_be_guessed_from_its_id(family):
    survey = Survey()
    for number in range(1000, 1080):
        survey.add(load_task(f"retail/{family}/{number}"))
    assert survey.right_is_later
    assert survey.tells() == {}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_familys_tasks_differ_in_wording_in_shop_and_in_what_is_right(family):
    tasks = pinned(family)
    assert len({task.request.wording for task in tasks}) >= 2
    assert len({task.firm for task in tasks}) >= 2
    checks = (" ".join(check.name for check in task.expect.checks) for task in tasks if task.info.feasible)
    assert len({re.sub(r"\d+", "", each) for each in checks}) >= 2


def test_an_infeasible_tasks_caller_says_just_what_its_twins_does():
    for task in pinned():
        if not task.info.feasible:
            twin = load_task(f"retail/{task.info.family}/{task.family.twin(task.info.family, task.info.number)}")
            assert task.assignment.script == twin.assignment.script, task.info.id


def test_a_caller_holds_back_who_they_are_unless_the_family_is_about_that():
    for task in pinned():
        if task.info.family != "who_is_calling":
            identity = task.lines[task.assignment.script[0]["facts"]["identity"]]
            assert not any(value in task.request.text for value in identity.values()), task.info.id


def test_the_suite_has_the_promised_size_and_mix():
    tasks = pinned()
    assert len(FAMILIES) >= 12
    assert len(tasks) >= 100
    assert 0.15 <= mean(not task.info.feasible for task in tasks) <= 0.25
    assert {task.firm for task in tasks} == set(DOMAIN.worlds)
    called = {call.tool for task in tasks for call in workfloor.solve(task.info.id)}
    assert called >= {*WRITES, "transfer_to_human_agents", "submit_answer", "decline_request"}


def test_the_splits_share_no_opening():
    splits = defaultdict(set)
    for task in pinned():
        splits[re.sub(r"{\w+}", "_", task.request.wording)].add(task.info.split)
    assert {frozenset(each) for each in splits.values()} == {frozenset({"train"}), frozenset({"test"})}


def test_the_page_gives_each_family_its_split_and_the_present_counts():
    page, tasks = (Path(__file__).parents[3] / "docs/retail.md").read_text(encoding="utf-8"), pinned()
    assert [name for name in FAMILIES if f"| `{name}` | {load_family('retail', name).split} |" not in page] == []
    assert f"{len(tasks)} pinned tasks" in page
    assert f"{sum(not task.info.feasible for task in tasks)} of them are infeasible" in page
