"""The verdict on τ²-bench's own tasks, against its recorded hashes and the lists in its specification."""

import hashlib
import json
import random
from collections import Counter

import pytest

import workfloor
from tau2_data import SHARED, needs_tau2
from workfloor.scenarios.proofs import prove
from workfloor.scenarios.solver import Call
from workfloor.scenarios.tau2.worlds import documents_of

pytestmark = needs_tau2

DOMAINS = ("retail", "airline")
UNCHANGED = {
    "retail": {10, 12, 24, 25, 50, 57, 62, 65, 67, 68, 105},
    "airline": {*range(7), 9, 10, 13, 26, 27, 28, 31, 34, 36, 38, 41, 43, *range(45, 50)},
}


def recorded(domain, kind):
    lines = (SHARED / "oracle" / f"{domain}_{kind}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def calls_of(line):
    return [Call(call["name"], call["arguments"]) for call in line["calls"]]


def told(task_id):
    return [call for call in workfloor.solve(task_id) if call.tool == "submit_answer"]


def reversing(calls, *names):
    return [
        Call(tool, {name: value[::-1] if name in names else value for name, value in arguments.items()})
        for tool, arguments in calls
    ]


def test_the_tasks_come_with_their_splits(real):
    sizes = Counter((task.family, task.split) for task in workfloor.tasks("tau2/*"))
    assert sizes == {("retail", "train"): 74, ("retail", "test"): 40, ("airline", "train"): 30, ("airline", "test"): 20}


@pytest.mark.parametrize("domain", DOMAINS)
def test_every_gold_sequence_passes_and_fails_without_a_write_that_matters(real, graded, domain):
    for line in recorded(domain, "gold"):
        task_id = f"tau2/{domain}/{line['id']}"
        assert workfloor.solve(task_id) == [*calls_of(line), *told(task_id)]
        grade = graded(task_id, workfloor.solve(task_id))
        assert grade.outcome == "pass"
        named = {check.name.split()[1] for check in grade.checks if check.name.endswith("leave it")}
        assert named == {key for records in line["changed"].values() for key in records}
        assert prove(task_id).failures == []


@pytest.mark.parametrize(
    ("domain", "passing"), [("retail", UNCHANGED["retail"]), ("airline", UNCHANGED["airline"] - {3})]
)
def test_doing_nothing_passes_exactly_the_tasks_that_it_passes_in_tau2(real, graded, domain, passing):
    grades = {task.number: graded(task.id, []) for task in workfloor.tasks(f"tau2/{domain}/*")}
    assert {number for number, grade in grades.items() if grade.outcome == "pass"} == passing
    assert {number for number, grade in grades.items() if grade.details["tau2"]["idle_passes"]} == passing
    assert len(passing) == {"retail": 11, "airline": 23}[domain]
    assert sum(grade.details["tau2"]["state_only"] for grade in grades.values()) == {"retail": 40, "airline": 0}[domain]
    assert not any(grade.details["tau2"]["order_only"] for grade in grades.values())


@pytest.mark.parametrize(
    ("domain", "lists", "failing"),
    [
        ("retail", ("item_ids", "new_item_ids"), {20, 21, 36, 37, 100}),
        ("airline", ("payment_methods",), {14, 20, 23, 24, 25}),
        ("airline", ("passengers",), {8, 14, 40}),
    ],
)
def test_a_reversed_list_fails_just_the_tasks_that_the_specification_names(real, graded, domain, lists, failing):
    tasks = workfloor.tasks(f"tau2/{domain}/*")
    grades = {task.number: graded(task.id, reversing(workfloor.solve(task.id), *lists)) for task in tasks}
    assert {number for number, grade in grades.items() if grade.outcome == "fail"} == failing
    assert {number for number, grade in grades.items() if grade.details["tau2"]["order_only"]} == failing


def test_bookings_made_in_another_order_fail_only_for_that(real, graded):
    calls = workfloor.solve("tau2/airline/23")
    bookings = [call for call in calls if call.tool == "book_reservation"]
    grade = graded("tau2/airline/23", [bookings.pop() if call.tool == "book_reservation" else call for call in calls])
    assert (grade.outcome, grade.details["tau2"]["order_only"]) == ("fail", True)


@pytest.mark.parametrize("domain", DOMAINS)
def test_the_verdict_on_a_recorded_walk_is_whether_the_recorded_hashes_are_equal(real, graded, domain):
    gold, outcomes = recorded(domain, "gold"), Counter()
    rng = random.Random(1)
    unchanged = next(line for line in gold if not line["changed"])
    for line in (*recorded(domain, "walks"), *gold):
        alike = [each for each in gold if each["db_hash"] == line["db_hash"]][:2]
        for target in (unchanged, rng.choice(gold), *alike):
            task_id = f"tau2/{domain}/{target['id']}"
            outcome = graded(task_id, [*calls_of(line), *told(task_id)]).outcome
            assert outcome == ("pass" if line["db_hash"] == target["db_hash"] else "fail"), (line["id"], task_id)
            outcomes[outcome] += 1
    assert min(outcomes["pass"], outcomes["fail"]) > 50


def mutations(calls, rng):
    yield rng.sample(calls, len(calls))
    yield [*calls, rng.choice(calls)]
    yield reversing(calls, "item_ids", "flights")
    yield [
        Call(tool, {name: float(value) if type(value) is int else value for name, value in arguments.items()})
        for tool, arguments in calls
    ]


@pytest.mark.parametrize(("domain", "numbers"), [("retail", (4, 20, 22, 41, 64)), ("airline", (12, 17, 21, 23, 33))])
def test_the_verdict_on_mutated_gold_is_whether_the_whole_database_has_golds_hash(real, domain, numbers):
    hashes = {int(line["id"]): line["db_hash"] for line in recorded(domain, "gold")}
    rng, seen = random.Random(2), set()
    for number in numbers:
        task_id = f"tau2/{domain}/{number}"
        for calls in mutations(workfloor.solve(task_id), rng):
            with workfloor.start(task_id) as episode:
                for call in calls:
                    episode.call(*call)
                whole = json.dumps(documents_of(domain).dump(episode.dispatcher.state), sort_keys=True)
                equal = hashlib.sha256(whole.encode()).hexdigest() == hashes[number]
                assert episode.grade().outcome == ("pass" if equal else "fail"), (task_id, calls)
                seen.add(equal)
    assert seen == {True, False}


def test_the_agent_is_given_the_policy_and_nothing_that_grades_it(real):
    for domain in DOMAINS:
        policy = (SHARED / domain / "policy.md").read_text(encoding="utf-8")
        for task in json.loads((SHARED / domain / "tasks.json").read_bytes()):
            with workfloor.start(f"tau2/{domain}/{task['id']}") as episode:
                given = episode.system_prompt + episode.request + episode.call("get_assignment").text
            assert f"<policy>\n{policy}\n</policy>" in given
            secrets = ["tau2", *(task["evaluation_criteria"]["nl_assertions"] or ())]
            assert [secret for secret in secrets if secret in given] == []
