"""Seeds what tickets are about: staff, services, the estate, the catalogue and the change calendar."""

from datetime import date

from workfloor.scenarios.company.builder import AT_WORK
from workfloor.scenarios.itsm.world.builder import Builder
from workfloor.scenarios.itsm.world.estate import DEVICE_SERVICE, HOST_KINDS, PRINT_SERVICE
from workfloor.scenarios.itsm.world.faults import words
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import departments, groups, role_assignments, sites, users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import group_named
from workfloor.shared_state.itsm.vocabulary import CHANGE_BOARD, PRIORITIES, SERVICE_DESK
from workfloor.shared_state.schema import Row


def seed_foundations(build: Builder) -> None:
    for step in (_staff, _shifts, _services, _sla_definitions, _infrastructure, _devices, _catalogue, _calendar):
        step(build)


def _staff(build: Builder) -> None:
    state, teams = build.state, []
    for name, description in words("estate")["support_groups"].items():
        lead = build.pick(users, title=f"{name} Manager")
        group = build.add(groups, name=name, kind="support", description=description, manager_id=lead["id"])
        for member in (lead, *state.find(users, manager_id=lead["id"])):
            build.join(group, member)
            build.add(
                role_assignments, user_id=member["id"], server="itsm", role="manager" if member is lead else "agent"
            )
        if name != SERVICE_DESK:
            teams.append(group)

    build.rng.shuffle(teams)
    at_work = [build.pick(users, AT_WORK, state.today, manager_id=group["manager_id"]) for group in teams]
    for admin in at_work[:3]:
        build.edit(role_assignments, build.pick(role_assignments, user_id=admin["id"]), role="admin")
    for agent, second_group in zip(at_work[3:7], teams[:4], strict=True):
        build.join(second_group, agent)

    for name, successor in words("estate")["former_groups"].items():
        manager_id = group_named(state, successor)["manager_id"]
        description = f"Merged into {successor}."
        build.add(groups, name=name, kind="support", description=description, manager_id=manager_id, active=False)
    description = "Reviews risky and emergency changes."
    board = build.add(
        groups, name=CHANGE_BOARD, kind="board", description=description, manager_id=teams[-1]["manager_id"]
    )
    for group in teams[-5:]:
        build.join(board, state.get(users, group["manager_id"]))


def _shifts(build: Builder) -> None:
    handover = f"{_monday(build)}T08:00:00Z"
    for group in build.state.find(groups, kind="support", active=True):
        rota = build.keys(users, AT_WORK, build.state.today, manager_id=group["manager_id"])
        build.rng.shuffle(rota)
        for week in range(-4, 7):
            build.add(
                t.on_call_shifts,
                group_id=group["id"],
                user_id=rota[week % len(rota)],
                starts_at=clock.shift(handover, days=7 * week),
                ends_at=clock.shift(handover, days=7 * week + 7),
            )


def _services(build: Builder) -> None:
    plans = words("estate")["services"]
    gold = build.rng.sample([plan["name"] for plan in plans if plan["name"] not in (DEVICE_SERVICE, PRINT_SERVICE)], 7)
    chair_id = group_named(build.state, CHANGE_BOARD)["manager_id"]
    for plan in plans:
        owner = build.pick(
            users,
            "(title LIKE '% Manager' OR title LIKE 'Senior %') AND title NOT LIKE ? AND id != ? AND active "
            "AND away_until IS NULL AND employment = 'employee' AND started_on < ? "
            "AND id NOT IN (SELECT user_id FROM delegations UNION SELECT owner_id FROM itsm_services) "
            "AND name IN (SELECT name FROM users GROUP BY name HAVING count(*) = 1)",
            *(f"%{plan['group']}%", chair_id, build.day(-200, -200)),
            department_id=build.pick(departments, name=plan["department"])["id"],
        )
        build.add(
            t.services,
            name=plan["name"],
            description=plan["description"],
            tier="gold" if plan["name"] in gold else "standard",
            owner_id=owner["id"],
            support_group_id=group_named(build.state, plan["group"])["id"],
        )
    for plan in words("estate")["incident_templates"]:
        values = dict(plan)
        build.add(t.incident_templates, service_id=build.pick(t.services, name=values.pop("service"))["id"], **values)


def _sla_definitions(build: Builder) -> None:
    for tier, targets in build.policy.sla_hours.items():
        for priority in PRIORITIES:
            name, minutes = f"{tier.title()} {priority} resolution", targets[priority] * 60
            hours = "always" if tier == "gold" and priority in ("critical", "high") else "business"
            shared = {"priority": priority, "tier": tier, "hours": hours}
            build.add(t.sla_definitions, name=name, minutes=minutes, **shared)
            if build.chance(0.6):
                build.add(t.sla_definitions, name=f"{name} (2024)", minutes=minutes * 3 // 2, active=False, **shared)


def _infrastructure(build: Builder) -> None:
    for name in (*words("estate")["vendors"], *words("estate")["former_vendors"]):
        address = f"support@{name.lower().replace(' ', '-')}.example"
        build.add(t.vendors, name=name, support_email=address, active=name in words("estate")["vendors"])
    for service in build.state.find(t.services):
        if service["name"] not in (DEVICE_SERVICE, PRINT_SERVICE):
            _stack(build, service)
    for site in build.state.find(sites):
        for _ in range(build.rng.randint(3, 5)):
            build.ci("printer", site_id=site["id"])
    for kind in (*HOST_KINDS, "printer"):
        items = build.state.find(t.cis, kind=kind, status="in_use", environment="production")
        build.rng.shuffle(items)
        build.contract(*items[0::5], *items[1::5])
        build.contract(*items[2::5])
        build.contract(*items[3::5], expired=True)


def _stack(build: Builder, service: Row) -> None:
    """One service's items. Each depends only on items of lower layers, so the graph has no cycle."""
    site_id = build.site()["id"]
    counts = {"application": (1, 2), "database": (1, 2), "server": (2, 3), "storage": (1, 1), "network": (1, 1)}
    layers = {
        kind: [build.ci(kind, service, site_id=site_id) for _ in range(build.rng.randint(*count))]
        for kind, count in counts.items()
    }
    needs = {"application": ("database", "server"), "database": ("server",), "server": ("storage", "network")}
    for kind, lower_kinds in needs.items():
        for ci in layers[kind]:
            for lower in lower_kinds:
                build.depends(ci, build.rng.choice(layers[lower]))
    if build.chance(0.7):
        application, database, server = (build.twin_ci(layers[kind][0], environment="staging") for kind in needs)
        build.depends(application, database)
        build.depends(database, server)
    build.twin_ci(layers[build.rng.choice(HOST_KINDS)][0], status="retired")
    if build.chance(0.3):
        build.twin_ci(layers["server"][0], status="maintenance")


def _devices(build: Builder) -> None:
    for person in build.state.find(users, active=True):
        for kind, share in (("laptop", 1), ("phone", 0.15), ("monitor", 0.15)):
            if build.chance(share):
                build.device(kind, person)
    for site in build.state.find(sites):
        for plan in words("catalogue")["devices"]:
            status = "in_stock" if plan["active"] else "retired"
            for _ in range(build.rng.randint(1, 3)):
                build.device(plan["kind"], model=plan["model"], site_id=site["id"], status=status)


def _catalogue(build: Builder) -> None:
    catalogue = words("catalogue")

    def offer(kind: str, plan: Row, **values: object) -> Row:
        return build.add(
            t.catalog_items,
            kind=kind,
            price_cents=plan.get("dollars", 0) * 100,
            fulfilment_group_id=group_named(build.state, catalogue["fulfilled_by"][kind])["id"],
            **{name: plan[name] for name in ("name", "description", "active")} | values,
        )

    for plan in catalogue["devices"]:
        offer("device", plan, model=plan["model"])
    for plan in catalogue["accessories"]:
        item = offer("accessory", plan)
        for site in build.state.find(sites):
            quantity = build.rng.randint(3, 30) if plan["active"] else 0
            build.add(t.stock, item_id=item["id"], site_id=site["id"], quantity=quantity)
    for group in build.state.find(groups, kind="access"):
        offer("access", group, name=f"Access to {group['name']}", access_group_id=group["id"])
    for _ in range(8):
        licence = build.licence()
        build.software(licence)
        for _ in range(build.rng.randint(4, 30)):
            build.seat(licence, idle=build.chance(0.15), **({"last_used_on": None} if build.chance(0.05) else {}))
    build.software(build.licence(expires_on=build.day(-300, -200)), active=False)


def _calendar(build: Builder) -> None:
    for plan in words("changes")["templates"]:
        build.add(t.change_templates, **plan)
    for first_day in (-140, -80, -25, 36, 70):
        build.blackout(starts_at=f"{build.day(first_day, first_day + 10)}T00:00:00Z")
    for first_day in (-110, -50, 10, 18, 26, 45):
        build.blackout(build.service(), starts_at=f"{build.day(first_day, first_day + 6)}T00:00:00Z")
    for service in build.state.find(t.services):
        first = f"{clock.shift_day(_monday(build), build.rng.randint(3, 6))}T{build.rng.randint(18, 22)}:00:00Z"
        hours = build.rng.choice((3, 4, 6))
        for week in range(9):
            starts_at = clock.shift(first, days=7 * week)
            ends_at = clock.shift(starts_at, hours=hours)
            build.add(t.maintenance_windows, service_id=service["id"], starts_at=starts_at, ends_at=ends_at)


def _monday(build: Builder) -> str:
    return clock.shift_day(build.state.today, -date.fromisoformat(build.state.today).weekday())
