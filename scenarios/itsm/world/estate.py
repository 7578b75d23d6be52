"""Picks and makes IT staff, services, configuration items, contracts and licences."""

import json
import re
from functools import cached_property
from typing import Any

from workfloor.policies.itsm.values import ItsmValues
from workfloor.scenarios.company.staff import WorkBuilder
from workfloor.scenarios.itsm.world.faults import Fault, words
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import groups, sites, users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import group_named
from workfloor.shared_state.itsm.vocabulary import DEVICE_KINDS, SERVICE_DESK
from workfloor.shared_state.schema import Row, Table

DEVICE_SERVICE = "End-User Computing"
PRINT_SERVICE = "Printing"
HOST_KINDS = ("application", "database", "server", "storage", "network")

_ENVIRONMENTS = {"production": "prd", "staging": "stg", "development": "dev"}


class EstateBuilder(WorkBuilder):
    SERVER = "itsm"
    PROSE_BESIDE = __file__
    ORDINARY = f"{WorkBuilder.ORDINARY} AND NOT EXISTS (SELECT 1 FROM itsm_services WHERE owner_id = users.id)"

    @cached_property
    def policy(self) -> ItsmValues:
        return ItsmValues(**json.loads(self.state.policy)["itsm"])

    def staff(self, role: str = "agent", group: Row | None = None, outside: Row | None = None) -> Row:
        """Someone at work, uniquely named, with exactly this role.

        They are in `group`, and neither in `outside` nor, if that is given, on the Service Desk. A group has one
        manager and at least three agents at work; the company has three admins.
        """
        return self._staff(role, group, [outside, self.service_desk()] if outside else [])

    def service_desk(self) -> Row:
        return group_named(self.state, SERVICE_DESK)

    def support_group(self, of: Row | None = None, *, other_than: Row | None = None, **equal: Any) -> Row:
        """The group that supports an item or service or has a ticket; or else any active one but the Service Desk."""
        if of:
            return self.state.get(groups, of.get("support_group_id") or of["group_id"])
        where = "kind = 'support' AND active AND name != ? AND id IS NOT ?"
        return self.pick(groups, where, SERVICE_DESK, other_than and other_than["id"], **equal)

    def service(self, tier: str | None = None, *, other_than: Row | None = None, **equal: Any) -> Row:
        """An active service that runs on infrastructure, so neither the one for devices nor the one for printers."""
        where = "active AND name NOT IN (?, ?) AND tier = coalesce(?, tier) AND id IS NOT ?"
        return self.pick(
            t.services, where, DEVICE_SERVICE, PRINT_SERVICE, tier, other_than and other_than["id"], **equal
        )

    def person(self, *, laptop: bool = True, **values: Any) -> Row:
        """A new user with a fresh, unique name. Like everyone, they are in their department's group and hold a laptop.

        Give `laptop=False` for none, `active=False` for a leaver, who has neither, and `manager_id=` or
        `department_id=` to place them.
        """
        person = super().person(**values)
        if laptop and person["active"]:
            self.device("laptop", person)
        return person

    def ci(self, kind: str | None = None, service: Row | None = None, **values: Any) -> Row:
        """A new infrastructure item or printer, named in the house style, with no dependencies, tickets or contract."""
        kind = kind or self.rng.choice(HOST_KINDS)
        if kind in DEVICE_KINDS:
            return self.device(kind, **values)
        plan = words("estate")["kinds"][kind]
        if "service_id" in values:
            service = self.state.get(t.services, values["service_id"])
        service = service or (self.pick(t.services, name=PRINT_SERVICE) if kind == "printer" else self.service())
        site = self.state.get(sites, values["site_id"]) if "site_id" in values else self.site()
        if kind == "printer":
            stem = f"{site['name'].lower()}-{plan['code']}-"
        else:
            environment = _ENVIRONMENTS[values.get("environment", "production")]
            stem = f"{re.split('[ -]', service['name'])[0].lower()}-{plan['code']}-{environment}-"
        group_id = group_named(self.state, plan["group"])["id"] if "group" in plan else service["support_group_id"]
        physical = kind not in ("application", "database")
        drawn = {
            "name": self._numbered(stem),
            "kind": kind,
            "model": self.rng.choice(plan["models"]),
            "serial": self._serial() if physical else None,
            "description": self.rng.choice(plan["descriptions"]).format(service=service["name"]),
            "service_id": service["id"],
            "support_group_id": group_id,
            "site_id": site["id"],
            "warranty_ends_on": self.day(-300, 1100) if physical else None,
            "cost_cents": self.rng.randint(*plan["dollars"]) * 100,
        }
        return self.add(t.cis, **drawn | values)

    def twin_ci(self, of: Row, **values: Any) -> Row:
        """A look-alike of an item: the same but for its number, or with `environment="staging"` but for that."""
        alike = {name: of[name] for name in ("model", "service_id", "support_group_id", "site_id")}
        if of["kind"] in DEVICE_KINDS:
            return self.device(of["kind"], **alike | values)
        alike |= {"environment": of["environment"], "description": of["description"]}
        old, new = (_ENVIRONMENTS[each["environment"]] for each in (of, alike | values))
        name = of["name"].replace(f"-{old}-", f"-{new}-")
        if self._named(t.cis, name):
            name = self._numbered(name.rstrip("0123456789"))
        return self.ci(of["kind"], **alike | {"name": name} | values)

    def device(self, kind: str = "laptop", holder: Row | None = None, **values: Any) -> Row:
        """A new laptop, phone or monitor of a catalogue model: held at its holder's site, or else in stock."""
        models = [item for item in words("catalogue")["devices"] if item["kind"] == kind]
        item = next((each for each in models if each["model"] == values.get("model")), None)
        item = item or self.rng.choices(models, [each["share"] for each in models])[0]
        service = self.pick(t.services, name=DEVICE_SERVICE)
        if values.get("holder_id"):
            holder = self.state.get(users, values["holder_id"])
        prefix = words("estate")["asset_tags"][kind]
        while self._named(t.cis, name := f"{prefix}-{self.rng.randint(10_000, 99_999)}"):
            pass
        drawn = {
            "name": name,
            "kind": kind,
            "status": "in_use" if holder else "in_stock",
            "model": item["model"],
            "serial": self._serial(),
            "service_id": service["id"],
            "support_group_id": service["support_group_id"],
            "site_id": holder["site_id"] if holder else self.site()["id"],
            "holder_id": holder and holder["id"],
            "warranty_ends_on": self.day(-200, 1000),
            "cost_cents": item["dollars"] * 100,
        }
        return self.add(t.cis, **drawn | values)

    def depends(self, ci: Row, on: Row) -> Row:
        """Record that one item needs another."""
        return self.add(t.ci_dependencies, ci_id=ci["id"], depends_on_id=on["id"])

    def fault(
        self,
        of: Row | None = None,
        *,
        keyword: str | None = None,
        other_than: Fault | None = None,
        documented: bool | None = None,
    ) -> Fault:
        """A symptom that fits an item or a service. Give a fault's `keyword` to have it again in other words.

        `documented=False` keeps to faults that no article's title names, of which every kind has one or more.
        """
        of = of or self.service()
        ci = of if t.cis.owns(of["id"]) else None
        service = self.state.get(t.services, ci["service_id"]) if ci else of
        kind = ci["kind"] if ci else {DEVICE_SERVICE: "laptop", PRINT_SERVICE: "printer"}.get(of["name"], "application")
        fitting = [
            each
            for each in words("faults")[kind]
            if keyword in (None, each["keyword"])
            and not (other_than and other_than.keyword == each["keyword"])
            and (documented is None or documented == self._documented(each["keyword"]))
        ]
        if not fitting:
            raise LookupError(f"No fault of a {kind} fits.")
        plan = self.rng.choice(fitting)
        subject = service["name"] if kind == "application" else ci["name"] if ci else f"the {kind}"
        summary = self.rng.choice([*plan["summaries"], f"{{it}} {plan['phrase']}"]).format(it=subject)
        return Fault(
            keyword=plan["keyword"],
            category=plan["category"],
            phrase=plan["phrase"],
            summary=summary if ci else summary[0].upper() + summary[1:],
            description=self.rng.choice(plan["descriptions"]).format(it=subject),
            root_cause=plan["cause"],
            workaround=plan["workaround"],
            fix=plan["fix"],
            kind=kind,
            service=service,
            ci=ci,
        )

    def contract(self, *covered: Row, expired: bool = False, **values: Any) -> Row:
        """A support contract that covers today, or has `expired`, and becomes the contract of the items given."""
        vendor = self._vendor(values)
        ends_on = values.get("ends_on") or (self.day(-200, -5) if expired else self.day(20, 500))
        years = self.rng.choice((2, 3))
        drawn = {
            "name": f"{vendor['name']} {self.rng.choice(words('estate')['cover'])} {self.rng.randint(1000, 9999)}",
            "vendor_id": vendor["id"],
            "owner_id": self.support_group(covered[0] if covered else None)["manager_id"],
            "starts_on": clock.shift_day(ends_on, 1 - 365 * years),
            "ends_on": ends_on,
            "annual_cost_cents": self.rng.randint(40, 900) * 10_000,
        }
        contract = self.add(t.contracts, **drawn | values)
        for ci in covered:
            ci.update(self.edit(t.cis, ci, contract_id=contract["id"]))
        return contract

    def licence(self, **values: Any) -> Row:
        """A current licence for a product that the company had none of, with no seats taken and no catalogue item."""
        products = words("catalogue")["products"]
        while self._named(t.licences, name := " ".join(self.rng.choice(products[part]) for part in ("brand", "line"))):
            pass
        drawn = {
            "name": name,
            "vendor_id": self._vendor(values)["id"],
            "owner_id": self.support_group()["manager_id"],
            "seats": self.rng.randint(8, 40),
            "expires_on": self.day(45, 600),
            "seat_cost_cents": self.rng.randint(6, 70) * 1000,
        }
        return self.add(t.licences, **drawn | values)

    def seat(self, licence: Row, user: Row | None = None, *, idle: bool = False, **values: Any) -> Row:
        """A seat that was used lately or, if `idle`, not within the handbook's limit. Capacity is not checked."""
        limit = self.policy.idle_seat_days
        last_used = values.get("last_used_on") or (self.day(-limit - 70, -limit - 5) if idle else self.day(-25, 0))
        while user is None:
            user = self.anyone(clock.shift_day(last_used, -1))
            if self.state.first(t.licence_seats, licence_id=licence["id"], user_id=user["id"]):
                user = None
        earliest = max(clock.shift_day(last_used, -500), user["started_on"])
        created_at = values.get("created_at") or self.between(f"{earliest}T00:00:00Z", f"{last_used}T00:00:00Z")
        drawn = {"licence_id": licence["id"], "user_id": user["id"], "created_at": created_at}
        return self.add(t.licence_seats, **drawn | {"last_used_on": max(last_used, created_at[:10])} | values)

    def _vendor(self, values: Row) -> Row:
        return (
            self.state.get(t.vendors, values["vendor_id"]) if "vendor_id" in values else self.pick(t.vendors, "active")
        )

    def _documented(self, keyword: str) -> bool:
        return bool(self.state.value("SELECT 1 FROM itsm_articles WHERE instr(lower(title), ?)", keyword))

    def _named(self, table: Table, name: str) -> bool:
        return bool(self.state.value(f"SELECT 1 FROM {table.name} WHERE name = ?", name))

    def _numbered(self, stem: str) -> str:
        highest = 24
        while self._named(t.cis, name := f"{stem}{self.rng.randint(1, highest):02d}"):
            highest += 1
        return name

    def _serial(self) -> str:
        return "".join(self.rng.choices("ABCDEFGHJKLMNPRSTUVWXYZ23456789", k=10))
