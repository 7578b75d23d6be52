"""Seeds six months of a service desk's work, as its handbook would have had it done."""

import random
from typing import Any

from workfloor.policies.itsm.requests import request_approvers
from workfloor.scenarios.company.builder import SETTLED_DAYS
from workfloor.scenarios.itsm.world.builder import Builder
from workfloor.scenarios.itsm.world.estate import HOST_KINDS
from workfloor.scenarios.itsm.world.faults import words
from workfloor.scenarios.itsm.world.foundations import seed_foundations
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import is_member
from workfloor.shared_state.company.tables import groups, users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import open_incidents, seats_used
from workfloor.shared_state.itsm.vocabulary import DEVICE_KINDS, OPEN_CHANGE, OPEN_INCIDENT, OPEN_PROBLEM
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

_INCIDENTS = {"closed": 780, "cancelled": 30, "resolved": 45, "on_hold": 22, "in_progress": 48, "new": 24}
_PROBLEMS = {"resolved": 24, "cancelled": 3, "known_error": 6, "investigating": 7}
_CHANGES = {
    "closed": 105,
    "cancelled": 8,
    "rejected": 7,
    "implementing": 2,
    "scheduled": 24,
    "awaiting_approval": 12,
    "draft": 7,
}
_REQUESTS = {"fulfilled": 185, "cancelled": 12, "rejected": 13, "open": 40}


def seed_itsm(state: State, rng: random.Random) -> None:
    build = Builder(state, rng)
    seed_foundations(build)
    live = state.find(t.cis, kind=(*HOST_KINDS, "printer"), status="in_use", environment="production")
    _knowledge(build, live)
    # Requests come before incidents because a fulfilled one may change who holds a device.
    _requests(build)
    _changes(build, live)
    _incidents(build, live)
    _major_incidents(build, live)
    _problems(build, live)
    _trimmings(build)


seed = seed_itsm


def _each(counts: dict[str, int]) -> list[str]:
    return [state for state, count in counts.items() for _ in range(count)]


def _knowledge(build: Builder, live: list[Row]) -> None:
    for name, audience in words("knowledge")["bases"].items():
        build.add(t.knowledge_bases, name=name, audience=audience, owner_id=build.support_group()["manager_id"])
    for guide in words("knowledge")["guides"]:
        fault = build.fault(build.pick(t.services, name=guide["service"]))
        build.article(fault, audience=guide["audience"], title=guide["title"], body=guide["body"])
    for kind, plans in words("faults").items():
        items = [ci for ci in live if ci["kind"] == kind] or [build.pick(t.cis, kind=kind)]
        # Some faults of each kind are left without an article, for tasks in which one is to be written or found.
        for plan in build.rng.sample(plans, len(plans) - (2 if len(plans) > 4 else 1)):
            _articles_on(build, build.rng.choice(items), plan["keyword"])
    for article in build.state.find(t.articles, state="published"):
        for _ in range(build.rng.randint(0, 4)):
            helpful = build.chance(0.75)
            build.feedback(article, helpful, addressed=not helpful and build.chance(0.6))


def _articles_on(build: Builder, ci: Row, keyword: str) -> None:
    fault = build.fault(ci, keyword=keyword)
    course = build.weighted({"published": 8, "superseded": 7, "under_revision": 3, "unfinished": 2})
    unfinished = build.rng.choice(("draft", "in_review"))
    if course == "superseded":
        old = build.article(fault, "retired", outdated=True)
        build.edit(t.articles, old, updated_at=build.article(fault, replaces=old)["published_at"])
    elif course == "under_revision":
        build.article(fault, unfinished, replaces=build.article(fault, outdated=True))
    else:
        build.article(fault, unfinished if course == "unfinished" else "published")


def _requests(build: Builder) -> None:
    catalogue = build.state.find(t.catalog_items, active=True)
    served: set[str] = set()
    for state in _each(_REQUESTS):
        while (person := build.anyone(build.day(-SETTLED_DAYS, -SETTLED_DAYS)))["id"] in served:
            pass
        served.add(person["id"])
        items: list[Row] = []
        while not items or (state == "rejected" and not _needs_approval(build, person, items)):
            drawn = build.rng.sample(catalogue, build.weighted({1: 7, 2: 2, 3: 1}))
            items = [item for item in drawn if _may_order(build, person, item)]
            if sum(item["kind"] == "device" for item in items) > 1:
                items = []
        build.request(person, items, "pending" if state == "open" and build.chance(0.5) else "approved", state)
    for licence in build.state.find(t.licences):
        build.edit(t.licences, licence, seats=seats_used(build.state, licence["id"]) + build.rng.randint(4, 15))


def _needs_approval(build: Builder, person: Row, items: list[Row]) -> bool:
    draft = {"id": "", "requested_for_id": person["id"], "total_cents": sum(item["price_cents"] for item in items)}
    return bool(request_approvers(build.state, build.policy, draft))


def _may_order(build: Builder, person: Row, item: Row) -> bool:
    state = build.state
    if group_id := item["access_group_id"]:
        barred = person["employment"] == "contractor" and state.get(groups, group_id)["restricted"]
        return not barred and not is_member(state, person["id"], group_id)
    if item["licence_id"]:
        return not state.first(t.licence_seats, licence_id=item["licence_id"], user_id=person["id"])
    return True


def _changes(build: Builder, live: list[Row]) -> None:
    running = build.rng.sample(live, _CHANGES["implementing"])
    for state in _each(_CHANGES):
        ci = running.pop() if state == "implementing" else build.rng.choice(live)
        standard = state not in ("awaiting_approval", "rejected") and build.chance(0.4)
        failed: dict[str, Any] = {"close_code": "failed"} if state == "closed" and build.chance(0.1) else {}
        change = build.change(ci, "standard" if standard else "normal", state, **failed)
        if build.chance(0.35):
            build.task(change, "open" if state in OPEN_CHANGE else "done" if state == "closed" else "cancelled")


def _incidents(build: Builder, live: list[Row]) -> None:
    state = build.state
    settled = {person["id"] for person in state.find(users) if person["started_on"] <= build.day(-190, -190)}
    # A device that was handed over within the history could have had no incident before then.
    ordered = {line["ci_id"] for line in state.find(t.request_items)}
    devices = [
        ci for ci in state.find(t.cis, kind=DEVICE_KINDS) if ci["holder_id"] in settled and ci["id"] not in ordered
    ]
    current = build.keys(t.contracts, "ends_on >= ?", state.today)
    for status in _each(_INCIDENTS):
        target = build.weighted({"device": 3, "host": 6, "service": 1})
        if target == "service":
            build.incident(service=build.service(), state=status)
            continue
        ci = build.rng.choice(devices if target == "device" else live)
        while ci["holder_id"] and open_incidents(state, ci_id=ci["id"]):
            ci = build.rng.choice(devices)
        values: dict[str, Any] = {}
        if status == "on_hold" and target == "host":
            values["hold_reason"] = "awaiting_vendor" if ci["contract_id"] in current else "awaiting_change"
        elif status == "closed" and build.chance(0.03):
            created_at = build.ago(days=(25, 180))
            resolved_at = build.soon_after(clock.shift(created_at, days=5), hours=96)
            values = {"resolution_code": "no_response", "created_at": created_at, "resolved_at": resolved_at}
        incident = build.incident(ci, state=status, **values)
        if status not in ("new", "cancelled") and build.chance(0.07):
            build.task(incident, "open" if status in OPEN_INCIDENT else "done")
    for leaver in state.find(users, active=False):
        if leaver["left_on"] > build.day(-150, -150):
            latest = f"{clock.shift_day(leaver['left_on'], -16)}T00:00:00Z"
            created_at = build.between(clock.shift(build.now, days=-180), latest)
            build.incident(service=build.service(), caller=leaver, state="closed", created_at=created_at)


def _major_incidents(build: Builder, live: list[Row]) -> None:
    """Closed major incidents with their duplicates and emergency fixes, and a few lesser ones with open duplicates."""
    hosts = build.rng.sample([ci for ci in live if ci["kind"] != "printer"], 10)
    for ci in hosts[:6]:
        fault, created_at = build.fault(ci), build.ago(days=(50, 170))
        raised_at = clock.shift(created_at, minutes=build.rng.randint(15, 40))
        starts_at = clock.shift(raised_at, minutes=build.rng.randint(20, 50))
        fix = build.change(ci, "emergency", "closed", fault=fault, created_at=raised_at, starts_at=starts_at)
        ending = {"resolved_at": fix["closed_at"], "resolution_code": "fixed"}
        parent = build.incident(
            ci, None, fault, "closed", major=True, created_at=created_at, fix_change_id=fix["id"], **ending
        )
        for link in build.state.find(t.change_cis, change_id=fix["id"]):
            build.add(t.incident_cis, incident_id=parent["id"], ci_id=link["ci_id"])
        _duplicates(build, parent, ci, fault.keyword, **ending)
    for ci in hosts[6:]:
        fault = build.fault(ci)
        parent = build.incident(ci, fault=fault, impact="medium")
        for link in build.state.find(t.ci_dependencies, depends_on_id=ci["id"]):
            build.add(t.incident_cis, incident_id=parent["id"], ci_id=link["ci_id"])
        _duplicates(build, parent, ci, fault.keyword)
    for change in build.state.find(t.changes, close_code="failed"):
        if change["closed_at"] < clock.shift(build.now, days=-15):
            created_at = build.soon_after(change["ends_at"], hours=12)
            ci = build.state.get(t.cis, change["ci_id"])
            build.incident(ci, state="closed", created_at=created_at, caused_by_change_id=change["id"])


def _duplicates(build: Builder, parent: Row, ci: Row, keyword: str, **values: Any) -> None:
    for _ in range(build.rng.randint(1, 3)):
        created_at = build.soon_after(parent["created_at"], hours=1)
        fault = build.fault(ci, keyword=keyword)
        build.incident(ci, None, fault, parent["state"], parent_id=parent["id"], created_at=created_at, **values)


def _problems(build: Builder, live: list[Row]) -> None:
    policy, states = build.policy, _each(_PROBLEMS)
    for state, ci in zip(states, build.rng.sample(live, len(states)), strict=True):
        fault = build.fault(ci)
        problem = build.problem(ci, fault, state)
        raised_at = problem["created_at"]
        since = clock.shift(raised_at, days=-policy.problem_window_days)
        for _ in range(policy.problem_threshold + build.rng.randint(0, 1)):
            created_at = build.between(max(since, clock.shift(raised_at, days=-25)), raised_at)
            old = created_at < clock.shift(build.now, days=-policy.close_after_days - 7)
            again = build.fault(ci, keyword=fault.keyword)
            build.incident(
                ci, None, again, "closed" if old else "resolved", created_at=created_at, resolution_code="workaround"
            )
        for incident in build.state.find(t.incidents, ci_id=ci["id"]):
            if since <= incident["created_at"] <= raised_at and incident["state"] != "cancelled":
                build.edit(t.incidents, incident, problem_id=problem["id"])
        if state in OPEN_PROBLEM:
            created_at, again = build.between(raised_at, build.now), build.fault(ci, keyword=fault.keyword)
            build.incident(ci, None, again, hold_reason="awaiting_problem", created_at=created_at)
        if state != "cancelled" and build.chance(0.5):
            build.task(problem, "open" if state in OPEN_PROBLEM else "done")
            build.note(problem)


def _trimmings(build: Builder) -> None:
    """Watchers, and links from incidents to the articles on their faults."""
    state = build.state
    for key in build.rng.sample(build.keys(t.incidents), 60):
        build.watcher(state.get(t.incidents, key))
    keywords = [plan["keyword"] for plans in words("faults").values() for plan in plans]
    for article in state.find(t.articles, state="published"):
        keyword = next((each for each in keywords if each in article["title"].lower()), None)
        where = "instr(lower(summary), ?) AND created_at > ? AND resolved_at IS NOT NULL"
        keys = build.keys(t.incidents, where, keyword, article["published_at"], service_id=article["service_id"])
        for key in build.rng.sample(keys, min(len(keys), 3)):
            incident = state.get(t.incidents, key)
            build.add(t.article_links, ticket_id=key, article_id=article["id"])
            if state.get(t.knowledge_bases, article["knowledge_base_id"])["audience"] == "everyone":
                text = f"Article {article['id']} explains what to do if this happens again."
                build.note(incident, "comment", text=text, at=incident["resolved_at"])
