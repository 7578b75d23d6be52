import hashlib
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import fields
from graphlib import TopologicalSorter
from itertools import pairwise
from pathlib import Path

import pytest

from workfloor.policies.itsm.changes import change_approvers
from workfloor.policies.itsm.common import missing_approvals
from workfloor.policies.itsm.requests import request_approvers
from workfloor.policies.itsm.values import ItsmValues
from workfloor.scenarios.company.firms import FIRMS
from workfloor.scenarios.fingerprint import source_hash
from workfloor.scenarios.itsm.world.builder import Builder
from workfloor.scenarios.itsm.world.faults import words
from workfloor.scenarios.worlds import stored_image, world_image
from workfloor.shared_state import clock, storage
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.company.queries import assigned_role, is_at_work, is_member
from workfloor.shared_state.errors import InputError
from workfloor.shared_state.itsm import queries, slas
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm import vocabulary as v
from workfloor.shared_state.state import State

TABLES = (*company.ALL, *t.ALL)
OPEN = "('new', 'in_progress', 'on_hold')"
TICKETS = " UNION ALL ".join(f"SELECT id, created_at FROM {table.name}" for table in t.TICKETS)

NEVER = {
    "a leaver keeps something": """
        SELECT id FROM users WHERE NOT active AND (left_on IS NULL OR id IN (
            SELECT user_id FROM group_members UNION SELECT user_id FROM itsm_licence_seats
            UNION SELECT holder_id FROM itsm_cis UNION SELECT manager_id FROM users
            UNION SELECT owner_id FROM itsm_services))""",
    "a contractor is in a restricted group": """
        SELECT m.id FROM group_members m JOIN groups g ON g.id = group_id JOIN users u ON u.id = user_id
        WHERE restricted AND employment = 'contractor'""",
    "a manager is away with no delegate": """
        SELECT id FROM users WHERE away_until IS NOT NULL AND id NOT IN (SELECT user_id FROM delegations) AND id IN (
            SELECT manager_id FROM users UNION SELECT manager_id FROM groups
            UNION SELECT owner_id FROM itsm_services)""",
    "an incident is misrouted": """
        SELECT i.id FROM itsm_incidents i JOIN itsm_services s ON s.id = i.service_id
        LEFT JOIN itsm_cis c ON c.id = ci_id WHERE group_id != coalesce(c.support_group_id, s.support_group_id)""",
    "a caller has two open incidents on an item": f"""
        SELECT ci_id FROM itsm_incidents WHERE state IN {OPEN} AND ci_id NOT NULL
        GROUP BY ci_id, caller_id HAVING count(*) > 1""",
    "an item has two open problems": """
        SELECT ci_id FROM itsm_problems WHERE state IN ('investigating', 'known_error')
        GROUP BY ci_id HAVING count(*) > 1""",
    "a hold has no grounds": """
        SELECT id FROM itsm_incidents WHERE (state = 'on_hold') != (hold_reason NOT NULL)
        OR hold_reason = 'awaiting_problem' AND problem_id IS NULL
        OR hold_reason = 'awaiting_change' AND fix_change_id IS NULL""",
    "an incident's times are out of order": """
        SELECT id FROM itsm_incidents WHERE resolved_at < created_at OR closed_at < resolved_at
        OR updated_at < coalesce(closed_at, resolved_at, created_at)""",
    "a caller had not joined or had left": """
        SELECT i.id FROM itsm_incidents i JOIN users u ON u.id = caller_id
        WHERE created_at < started_on OR created_at > left_on""",
    "a child is older than its parent": """
        SELECT c.id FROM itsm_incidents c JOIN itsm_incidents p ON p.id = c.parent_id
        WHERE c.created_at < p.created_at OR c.service_id != p.service_id""",
    "a note is older than its ticket": f"""
        SELECT n.id FROM itsm_notes n JOIN ({TICKETS}) k ON k.id = ticket_id WHERE n.created_at < k.created_at""",
    "a major incident is not critical or has no outage": """
        SELECT id FROM itsm_incidents
        WHERE major AND (priority != 'critical' OR id NOT IN (SELECT incident_id FROM itsm_outages))""",
    "an article was published by its writer": "SELECT id FROM itsm_articles WHERE published_by_id = created_by_id",
}


@pytest.fixture(params=FIRMS)
def state(request: pytest.FixtureRequest) -> Iterator[State]:
    world = storage.in_memory(world_image(request.param))
    with closing(world.connection):
        yield world


@pytest.fixture
def build(state: State) -> Builder:
    return Builder(state, random.Random(7))


@pytest.fixture(params=["history", "planted"])
def worked(request: pytest.FixtureRequest, build: Builder) -> Builder:
    """A world as it was seeded, and one in which every maker has been used as well."""
    if request.param == "planted":
        plant_everything(build)
    return build


def plant_everything(build: Builder) -> None:
    for state in t.incidents["state"].choices:
        build.note(build.incident(state=state))
        build.incident(service=build.service(), state=state)
    for reason in v.HOLD_REASONS:
        build.task(build.incident(hold_reason=reason))
    build.incident(major=True)
    build.incident(build.device("phone", build.person()), resolved_at=build.ago(days=(2, 3)))
    for state in t.changes["state"].choices:
        build.change(state=state)
    build.change(build.twin_ci(build.ci("server"), environment="staging"), "standard")
    for state in t.problems["state"].choices:
        build.problem(state=state)
    for kind in t.catalog_items["kind"].choices:
        build.request(build.employee(), [build.catalog_item(kind)], state="fulfilled")
        build.request(build.employee(), [build.catalog_item(kind)], "pending")
    build.feedback(build.article(replaces=build.article(state="retired", outdated=True)))
    build.seat(build.licence(), idle=True)
    build.namesake(build.employee(), active=False)
    build.delegation(build.employee())
    build.contract(build.ci(), expired=True)


def test_a_world_is_large_and_fills_every_table(state: State) -> None:
    counts = {table.name: state.value(f"SELECT count(*) FROM {table.name}") for table in TABLES}
    assert min(counts.values()) > 0
    assert sum(counts.values()) > 5000
    assert len(state.find(company.users, active=True)) >= 400
    assert state.value("SELECT count(*) FROM _changes") == 0


def test_firms_differ_in_every_policy_value() -> None:
    for field in fields(ItsmValues):
        assert len({repr(getattr(firm.itsm, field.name)) for firm in FIRMS.values()}) > 1, field.name


def test_today_is_a_midweek_working_day(state: State) -> None:
    assert clock.parse(state.now).weekday() in (1, 2, 3)
    assert not state.find(company.holidays, falls_on=state.today)


def test_nothing_that_the_handbook_rules_out_is_there(worked: Builder) -> None:
    assert {name: rows for name, sql in NEVER.items() if (rows := worked.state.query(sql))} == {}


def test_only_plans_lie_in_the_future_and_text_fits_its_column(worked: Builder) -> None:
    for table in TABLES:
        for name, column in table.columns.items():
            if column.kind == "moment" and name not in ("starts_at", "ends_at", "due_at"):
                assert (worked.state.value(f"SELECT max({name}) FROM {table.name}") or "") <= worked.now, column
            elif column.kind == "text":
                assert (worked.state.value(f"SELECT max(length({name})) FROM {table.name}") or 0) <= column.maximum


def test_managers_and_dependencies_form_no_loop(state: State) -> None:
    assert len(state.find(company.users, manager_id=None)) == 1
    graph: TopologicalSorter[str] = TopologicalSorter()
    for user in state.find(company.users):
        graph.add(user["id"], user["manager_id"])
    for link in state.find(t.ci_dependencies):
        graph.add(link["ci_id"], link["depends_on_id"])
    graph.prepare()


def test_support_groups_are_staffed_and_always_have_someone_on_call(state: State) -> None:
    for group in state.find(company.groups, kind="support", active=True):
        members = [
            state.get(company.users, m["user_id"]) for m in state.find(company.group_members, group_id=group["id"])
        ]
        at_work = [assigned_role(state, each["id"], "itsm") for each in members if is_at_work(state, each)]
        assert 5 <= len(at_work) <= 8
        assert at_work.count("agent") >= 3
        assert at_work.count("manager") == 1
        shifts = sorted(state.find(t.on_call_shifts, group_id=group["id"]), key=lambda each: each["starts_at"])
        assert all(one["ends_at"] == other["starts_at"] for one, other in pairwise(shifts))
        assert queries.on_call(state, group["id"], state.now)


def test_work_is_assigned_to_members_who_are_at_work(worked: Builder) -> None:
    state = worked.state
    for table in (t.incidents, t.problems, t.changes, t.tasks):
        for work in state.query(f"SELECT DISTINCT assignee_id, group_id FROM {table.name} WHERE assignee_id NOT NULL"):
            assert is_member(state, work["assignee_id"], work["group_id"])
            assert is_at_work(state, state.get(company.users, work["assignee_id"]))


def test_incidents_are_rated_and_timed_by_the_handbook(worked: Builder) -> None:
    state, policy = worked.state, worked.policy
    for incident in state.find(t.incidents):
        assert incident["priority"] == v.priority_of(incident["impact"], incident["urgency"])
        if state.get(company.users, incident["caller_id"])["vip"]:
            assert incident["urgency"] in v.at_least(v.LEVELS, policy.vip_urgency)
        if incident["state"] == "closed":
            assert incident["closed_at"] >= clock.shift(incident["resolved_at"], days=policy.close_after_days)
        (sla,) = state.find(t.incident_slas, incident_id=incident["id"])
        assert state.get(t.sla_definitions, sla["definition_id"]) == slas.definition_for(state, incident)
        assert (sla["stage"] in v.LIVE_SLA) == (incident["state"] in v.OPEN_INCIDENT)
        assert (sla["stage"] == "paused") == (incident["hold_reason"] in policy.pausing_reasons)


def test_changes_are_approved_and_keep_clear_of_each_other_and_of_blackouts(worked: Builder) -> None:
    state = worked.state
    for change in state.find(t.changes, state=(*v.BOOKED_CHANGE, "closed")):
        due = change_approvers(state, worked.policy, change)
        assert not missing_approvals(state, change, due, change["created_by_id"], "approved")
        slot = change["starts_at"], change["ends_at"]
        assert queries.booked_during(state, change["ci_id"], *slot) in ([], [change])
        assert change["kind"] == "emergency" or not queries.blackouts_during(state, change["service_id"], *slot)
        if change["kind"] == "normal":
            assert change["starts_at"] >= clock.shift(change["created_at"], days=worked.policy.lead_days)


def test_requests_were_approved_and_nobody_has_too_many_laptops(worked: Builder) -> None:
    state = worked.state
    for request in state.find(t.requests, state=("open", "fulfilled")):
        due = request_approvers(state, worked.policy, request)
        allowed = ("approved", "pending") if request["state"] == "open" else ("approved",)
        assert not missing_approvals(state, request, due, request["requested_for_id"], *allowed)
    for user in state.find(company.users, active=True):
        assert 1 <= len(state.find(t.cis, holder_id=user["id"], kind="laptop")) <= worked.policy.laptop_limit


def test_ids_rise_with_time_and_stay_below_those_that_an_agent_gets(worked: Builder) -> None:
    state = worked.state
    for table in TABLES:
        rows = state.find(table)
        assert rows[-1]["id"] <= table.id(state.value("SELECT last FROM _sequences WHERE name = ?", table.name))
        if table in t.TICKETS:
            assert all(one["created_at"] <= other["created_at"] for one, other in pairwise(rows))


def test_planted_ids_lie_among_those_of_the_history(build: Builder) -> None:
    for table, make in ((t.incidents, build.incident), (company.users, build.person), (t.cis, build.ci)):
        history = build.keys(table)
        planted = [make()["id"] for _ in range(20)]
        assert planted != sorted(planted)
        assert sum(history[0] < key < history[-1] for key in planted) >= 18


def test_pickers_never_repeat_a_person(build: Builder) -> None:
    group = build.support_group()
    people = [build.staff(group=group) for _ in range(3)] + [build.employee() for _ in range(60)]
    assert len({person["name"] for person in people}) == len(people)
    outsider = build.staff(outside=group)
    assert not any(is_member(build.state, outsider["id"], each["id"]) for each in (group, build.service_desk()))


def test_a_keyword_is_in_all_of_its_own_fault_and_in_no_other() -> None:
    plans = [plan for plans in words("faults").values() for plan in plans]
    for plan in plans:
        for text in (plan["phrase"], *plan["summaries"], *plan["descriptions"]):
            assert [other["keyword"] for other in plans if other["keyword"] in text.lower()] == [plan["keyword"]]


def test_every_kind_has_a_fault_with_no_article(build: Builder) -> None:
    for kind in v.CI_KINDS:
        assert build.fault(build.ci(kind), documented=False).kind == kind


def test_a_world_is_the_same_in_another_process(tmp_path: Path) -> None:
    script = (
        "import hashlib; from workfloor.scenarios.worlds import world_image;"
        "print(hashlib.sha256(world_image('alderwick')).hexdigest())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "4242", "WORKFLOOR_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == hashlib.sha256(world_image("alderwick")).hexdigest()


def test_a_damaged_world_is_rebuilt(tmp_path: Path) -> None:
    image = stored_image(FIRMS["alderwick"], tmp_path)
    (path,) = tmp_path.iterdir()
    whole = path.read_bytes()
    assert not path.stat().st_mode & 0o222
    path.chmod(0o644)
    path.write_bytes(whole[:50_000])
    assert stored_image(FIRMS["alderwick"], tmp_path) == image
    assert path.read_bytes() == whole


def test_an_unusable_home_is_named(tmp_path: Path) -> None:
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="WORKFLOOR_HOME"):
        stored_image(FIRMS["alderwick"], tmp_path / "file" / "worlds")


def test_a_source_hash_follows_content_but_not_place_or_line_ends(tmp_path: Path) -> None:
    for folder, content in (("one", b"x = 1\n"), ("two", b"x = 1\r\n"), ("three", b"x = 2\n")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "module.py").write_bytes(content)
    assert source_hash(tmp_path / "one") == source_hash(tmp_path / "two") != source_hash(tmp_path / "three")
