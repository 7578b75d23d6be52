"""Seeds six months of customer service, as its handbook would have had it done."""

import random
from collections.abc import Callable
from functools import partial

from workfloor.scenarios.csm.world import aftermath, courses, foundations
from workfloor.scenarios.csm.world.builder import Builder, Fault
from workfloor.scenarios.csm.world.courses import Course, Report
from workfloor.scenarios.csm.world.faults import KEYWORDS
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import groups
from workfloor.shared_state.csm import queries
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import OPEN_CASE
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

_COURSES: tuple[tuple[Course, int, tuple[float, float]], ...] = (
    # A course, how many cases take it, and how many days ago they were reported.
    (courses.fixed, 275, (0.1, 180)),
    (courses.answered, 110, (0.1, 150)),
    (courses.returned, 50, (1, 180)),
    (courses.visited, 42, (1, 180)),
    (courses.reopened, 20, (3, 180)),
    (courses.withdrawn, 16, (2, 180)),
    (courses.unanswered, 14, (12, 180)),
    (courses.in_hand, 16, (0.1, 5)),
    (courses.awaiting, 11, (0.5, 8)),
    (courses.returned, 6, (0.5, 4)),
    (courses.visited, 5, (2, 6)),
    (courses.unassigned, 5, (0.01, 0.1)),
    (courses.untriaged, 6, (0.02, 2)),
    (courses.overdue, 4, (7, 14)),
)
_ACCOUNT_CASES = {"billing": 60, "complaint": 40}
_LONG_AGO = 45
"""Cases of this many days ago are all closed. Only they are reported by contacts who have since left."""


def seed(state: State, rng: random.Random) -> None:
    foundations.seed_staff(Builder(state, rng))
    foundations.seed_products(Builder(state, rng))
    # A new builder has cast nobody and made no product, so it may draw on all of those above.
    build = Builder(state, rng)
    foundations.seed_sla_definitions(build)
    foundations.seed_accounts(build)
    _knowledge(build)
    _Faults(build).seed()
    _account_cases(build)
    for contract in state.find(t.contracts, state="active"):
        if contract["ends_on"] < state.today:
            build.edit(t.contracts, contract, state="ended")
    aftermath.seed(build)


def _knowledge(build: Builder) -> None:
    for product in build.state.find(t.products):
        for keyword in build.rng.sample(KEYWORDS, 7 if product["active"] else 3):
            fault = build.fault(keyword=keyword)
            audience = "internal" if build.chance(0.2) else "customers"
            write = partial(build.article, product, fault, audience=audience)
            course = build.weighted({"published": 11, "superseded": 4, "under_revision": 2, "unfinished": 2})
            unfinished = build.rng.choice(("draft", "in_review"))
            if course == "superseded":
                old = write(state="retired")
                build.edit(t.articles, old, updated_at=write(replaces_id=old["id"])["published_at"])
            elif course == "unfinished":
                write(state=unfinished)
            else:
                current = write(created_at=build.ago(days=(60, 195)))
                if course == "under_revision":
                    write(state=unfinished, replaces_id=current["id"])


def _reporter(build: Builder, account_id: str, at: str) -> Row:
    people = build.state.find(t.contacts, account_id=account_id)
    long_ago = at < clock.shift(build.now, days=-_LONG_AGO)
    return build.rng.choice([each for each in people if each["active"] or long_ago])


def _account_cases(build: Builder) -> None:
    accounts = build.state.find(t.accounts, kind="customer", active=True)
    for category, count in _ACCOUNT_CASES.items():
        for number in range(count):
            account, still_open = build.rng.choice(accounts), number < 5
            at = build.ago(days=(0.1, 6) if still_open else (3, 180))
            end = {} if still_open else courses.ending(build, build.soon_after(clock.shift(at, hours=4), hours=60))
            build.account_case(account, category, _reporter(build, account["id"], at), created_at=at, **end)


class _Faults:
    """Logs the technical cases in the order of their reports, since caps and repairs turn on what came before."""

    def __init__(self, build: Builder) -> None:
        self.build = build
        self.assets = build.state.find(t.assets, status="in_use")
        self.on_hold = build.keys(t.accounts, credit_hold=True)
        self.busy_until: dict[str, str] = {}
        """When each asset's last case can no longer be reopened, so that a fault on it is a new case."""
        self.open_faults: list[tuple[str, str]] = []
        """The product and keyword of each open case."""

    def seed(self) -> None:
        build = self.build
        events: list[tuple[str, Callable[[str], object]]] = [
            (build.ago(days=days), partial(self.report, course))
            for course, count, days in _COURSES
            for _ in range(count)
        ]
        events += [(build.ago(days=(12, 170)), self.dead_on_arrival) for _ in range(7)]
        events += [(build.ago(days=(_LONG_AGO, 170)), self.major) for _ in range(3)]
        events.append((build.ago(days=(12, 14)), self.account_at_risk))
        for at, happen in sorted(events, key=lambda event: event[0]):
            happen(at)

    def report(self, course: Course, at: str, asset: Row | None = None, fault: Fault | None = None) -> Row:
        build = self.build
        while asset is None:
            drawn = build.rng.choice(self.assets)
            # An account on hold can have nothing that is charged for, and an asset under warranty never is.
            free = drawn["account_id"] not in self.on_hold or queries.under_warranty(drawn, build.state.today)
            asset = drawn if free and self.is_idle(drawn, at) else None
        while fault is None or self.open_faults.count((asset["product_id"], fault.keyword)) > 1:
            fault = build.fault()
        case = course(Report(build, asset, self.contact(asset, at), fault, at))
        if case["state"] in OPEN_CASE:
            self.open_faults.append((asset["product_id"], fault.keyword))
        self.busy_until[asset["id"]] = clock.shift(build.ended(case), days=build.policy.reopen_days + 1)
        if case["resolution_code"] == "replaced":
            self.busy_until[asset["id"]] = build.now
        return case

    def is_idle(self, asset: Row, at: str) -> bool:
        return bool(asset["installed_on"] < at[:10] and self.busy_until.get(asset["id"], "") < at)

    def idle(self, at: str) -> list[Row]:
        return [each for each in self.assets if each["account_id"] not in self.on_hold and self.is_idle(each, at)]

    def contact(self, asset: Row, at: str) -> Row:
        build = self.build
        for agreed in build.state.find(t.partnerships, account_id=asset["account_id"]):
            if agreed["starts_on"] <= at[:10] <= agreed["ends_on"] and build.chance(0.25):
                return _reporter(build, agreed["partner_id"], at)
        if asset["contact_id"] and build.chance(0.7):
            return build.state.get(t.contacts, asset["contact_id"])
        return _reporter(build, asset["account_id"], at)

    def dead_on_arrival(self, at: str) -> None:
        build = self.build
        account = build.state.get(t.accounts, build.rng.choice(self.idle(at))["account_id"])
        asset = build.asset(account, installed_on=clock.shift_day(at[:10], -build.rng.randint(1, 9)))
        self.report(courses.returned, at, asset)

    def major(self, at: str) -> None:
        """One fault at many accounts in one morning. The first case becomes the parent of the rest."""
        build = self.build
        product, keyword = build.product(), build.fault().keyword
        by_account = {each["account_id"]: each for each in self.idle(at) if each["product_id"] == product["id"]}
        first, *others = build.rng.sample(list(by_account.values()), build.policy.major_accounts + 1)
        accepted_at = clock.shift(at, minutes=build.rng.randint(100, 140))
        end = courses.ending(build, build.soon_after(clock.shift(at, hours=5), hours=20))

        def lead(report: Report) -> Row:
            return report.log(impact="high", priority="critical", major_state="accepted", **end)

        parent = self.report(lead, at, first, build.fault(keyword=keyword))
        manager_id = build.state.get(groups, parent["group_id"])["manager_id"]
        build.notification(parent, manager_id, "major", parent["assignee_id"], accepted_at)

        def follow(report: Report) -> Row:
            return report.log(impact="high", parent_id=parent["id"], **end)

        for number, asset in enumerate(others, 1):
            child = self.report(follow, clock.shift(at, minutes=7 * number), asset, build.fault(keyword=keyword))
            linked_at = max(accepted_at, child["responded_at"])
            build.comment(child, build.worker(child), build.say("joined_major"), created_at=linked_at)

    def account_at_risk(self, at: str) -> None:
        """Escalate enough overdue cases of an account with gold cover, and then the account."""
        build, needed = self.build, self.build.policy.account_escalations
        by_account: dict[str, list[Row]] = {}
        for asset in self.idle(at):
            best = build.policy.preferred(queries.usable_entitlements(build.state, asset, at[:10]))
            if best and all(each["tier"] == "gold" and not each["monthly_cap"] for each in best):
                by_account.setdefault(asset["account_id"], []).append(asset)
        account_id = build.rng.choice([key for key, assets in by_account.items() if len(assets) >= needed])
        for number, asset in enumerate(by_account[account_id][:needed]):
            self.report(courses.overdue, clock.shift(at, minutes=20 * number), asset)
        build.escalation(build.state.get(t.accounts, account_id))
