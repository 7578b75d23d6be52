"""The chapters on incidents and SLAs."""

import pytest

from workfloor.shared_state.company.tables import groups, users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import on_call
from workfloor.shared_state.itsm.slas import definition_for, live_slas

LOW = {"impact": "low", "urgency": "low"}


@pytest.fixture
def log(do):
    def step(ci, caller, **values):
        told = {"summary": "Down", "description": "It is down.", "category": "software", **LOW}
        placed = {"ci_id": ci, "caller_id": caller, "group_id": ci and ci["support_group_id"]}
        return do.create_incident(**told | placed | values)

    return step


@pytest.fixture
def new_sla(state, do):
    """The steps that replace an incident's SLA with the one that fits it once it has these values."""

    def steps(incident, **values):
        return (
            do.cancel_sla(sla_id=live_slas(state, incident["id"])[0]),
            do.start_sla(incident_id=incident, definition_id=definition_for(state, incident | values)),
        )

    return steps


def test_a_caller_has_one_open_incident_on_an_item(build, broken, admin, log):
    ci, caller, cured = build.ci(), build.employee(), build.employee()
    build.incident(ci, caller)
    build.incident(ci, cured, state="resolved")
    assert broken(admin, log(ci, caller)) == {"no-second-incident"}
    assert not broken(admin, log(ci, cured))
    assert not broken(admin, log(build.twin_ci(ci), caller))


def test_staff_do_not_give_a_vip_a_low_urgency(build, broken, admin, log, do):
    ci, vip = build.ci(), build.person(vip=True)
    assert broken(admin, log(ci, vip, urgency="medium")) == {"vip-urgency"}
    assert not broken(admin, log(ci, vip, urgency="high"))
    assert not broken(vip, log(None, vip, service_id=ci["service_id"]))
    rated = build.incident(caller=vip, impact="low", urgency="high")
    assert broken(admin, do.update_incident(incident_id=rated, impact="medium", urgency="medium")) == {"vip-urgency"}


def test_naming_a_vip_as_the_caller_is_not_rating_the_incident(build, broken, admin, do):
    incident = build.incident(**LOW)
    assert not broken(admin, do.update_incident(incident_id=incident, caller_id=build.person(vip=True)))


def test_staff_route_an_incident_to_its_support_group(build, broken, admin, log, do):
    service, caller = build.service(), build.employee()
    ci = build.ci(service=service, support_group_id=build.support_group(other_than=build.support_group(service))["id"])
    unrouted, with_service = log(ci, caller, group_id=None), {"group_id": service["support_group_id"]}
    assert broken(admin, unrouted) == {"route-to-support-group"}
    assert broken(admin, log(ci, caller, **with_service)) == {"route-to-support-group"}
    assert not broken(admin, unrouted, do.update_incident(incident_id=do.NEW, group_id=ci["support_group_id"]))
    assert not broken(admin, log(None, caller, service_id=service, **with_service))
    assert not broken(caller, log(None, caller, service_id=service))
    incident = build.incident(service=service)
    assert broken(admin, do.update_incident(incident_id=incident, ci_id=ci)) == {"route-to-support-group"}


def test_a_high_priority_is_told_to_whoever_is_on_call(build, state, broken, log, do, new_sla):
    ci, caller = build.ci(), build.employee()
    agent = build.staff(group=build.service_desk())
    contact = on_call(state, ci["support_group_id"], state.now)["user_id"]
    high = log(ci, caller, impact="high", urgency="medium")
    assert broken(agent, high) == {"alert-on-high-priority"}
    assert broken(agent, high, do.notify(caller, do.NEW)) == {"alert-on-high-priority"}
    assert not broken(agent, high, do.notify(contact, do.NEW))
    assert not broken(state.get(users, contact), high)
    assert not broken(agent, log(ci, caller, impact="medium", urgency="medium"))
    incident = build.incident(ci, impact="high", urgency="low")
    raised = do.update_incident(incident_id=incident, urgency="medium"), *new_sla(incident, priority="high")
    assert broken(agent, *raised) == {"alert-on-high-priority"}
    incident = build.incident(ci, build.employee(), impact="high", urgency="high")
    lowered = do.update_incident(incident_id=incident, urgency="medium"), *new_sla(incident, priority="high")
    assert not broken(agent, *lowered)


@pytest.mark.parametrize("contact", ["group_manager", "service_owner"])
def test_the_company_chooses_who_is_alerted(build, state, broken, log, do, monkeypatch, contact):
    monkeypatch.setattr(state, "policy", state.policy.replace('"on_call"', f'"{contact}"'))
    service = build.service()
    ci, agent = build.ci(service=service), build.staff(group=build.service_desk())
    people = {
        "group_manager": state.get(groups, ci["support_group_id"])["manager_id"],
        "service_owner": service["owner_id"],
    }
    high, due = log(ci, build.employee(), impact="high", urgency="high"), people.pop(contact)
    assert broken(agent, high, do.notify(*people.values(), do.NEW)) == {"alert-on-high-priority"}
    assert not broken(agent, high, do.notify(due, do.NEW))


def test_a_parent_is_open_older_and_on_the_same_service(build, broken, admin, do, at):
    service = build.service()
    child = build.incident(service=service, created_at=at(days=-2))

    def under(**values):
        parent = build.incident(**{"service": service, "created_at": at(days=-3)} | values)
        return do.update_incident(incident_id=child, parent_id=parent)

    assert not broken(admin, under())
    assert broken(admin, under(state="resolved")) == {"parent-is-the-original"}
    assert broken(admin, under(created_at=at(days=-1))) == {"parent-is-the-original"}
    assert broken(admin, under(service=build.service(other_than=service))) == {"parent-is-the-original"}


@pytest.fixture
def major(build, state, do, at):
    """An incident with this urgency, and the steps that declare it, record its outage and tell the owner."""

    def make(urgency="high"):
        quiet = build.pick(t.services, "id NOT IN (SELECT service_id FROM itsm_outages WHERE ends_at IS NULL)")
        incident = build.incident(service=quiet, impact="high", urgency=urgency, created_at=at(days=-2))
        outage = do.create_outage(incident_id=incident, service_id=quiet, starts_at=at(hours=-1))
        return incident, do.declare_major_incident(incident_id=incident), outage, do.notify(quiet["owner_id"], incident)

    return make


def test_only_a_critical_incident_is_major(broken, admin, major):
    assert broken(admin, *major("medium")[1:]) == {"major-is-critical"}
    assert not broken(admin, *major()[1:])


def test_a_major_incident_gets_an_outage_and_the_owner_is_told(build, broken, admin, major, at):
    incident, declare, outage, tell = major()
    assert broken(admin, declare, tell) == {"major-incident-duties"}
    assert broken(admin, declare, outage) == {"major-incident-duties"}
    assert not broken(admin, declare, outage, tell)
    build.outage(incident, ends_at=at(days=-1))
    assert broken(admin, declare, tell) == {"major-incident-duties"}
    build.outage(build.incident(service_id=incident["service_id"]))
    assert not broken(admin, declare, tell)


def test_no_rule_asks_for_a_notification_that_cannot_be_sent(build, state, broken, admin, major):
    incident, declare, outage, _ = major()
    state.update(t.services, incident["service_id"], owner_id=build.person(active=False)["id"])
    assert not broken(admin, declare, outage)


def test_a_hold_needs_its_problem_change_or_contract(build, state, broken, admin, do, day):
    def hold(incident, reason):
        return do.hold_incident(incident_id=incident, reason=f"awaiting_{reason}")

    def for_vendor(**contract):
        incident = build.incident(ci := build.ci())
        if contract:
            build.contract(ci, **contract)
        return hold(incident, "vendor"), do.pause_sla(sla_id=live_slas(state, incident["id"])[0])

    with_problem = build.incident(problem_id=build.problem()["id"])
    with_fix = build.incident(fix_change_id=build.change()["id"])
    assert broken(admin, hold(with_fix, "problem")) == {"hold-has-grounds"}
    assert not broken(admin, hold(with_problem, "problem"))
    assert broken(admin, hold(with_problem, "change")) == {"hold-has-grounds"}
    assert not broken(admin, hold(with_fix, "change"))
    assert broken(admin, *for_vendor()) == {"hold-has-grounds"}
    assert broken(admin, *for_vendor(ends_on=day(-1))) == {"hold-has-grounds"}
    assert broken(admin, *for_vendor(starts_on=day(1))) == {"hold-has-grounds"}
    assert not broken(admin, *for_vendor(ends_on=day(0)))


def test_a_caller_is_told_what_a_hold_awaits(build, state, broken, admin, do):
    incident = build.incident()
    hold = do.hold_incident(incident_id=incident, reason="awaiting_caller")
    pause = do.pause_sla(sla_id=live_slas(state, incident["id"])[0])
    assert broken(admin, hold, pause, do.add_work_note(ticket_id=incident, text="Need a log.")) == {"tell-the-caller"}
    assert not broken(admin, hold, pause, do.comment(incident))


def test_children_and_tasks_end_before_their_incident(build, broken, admin, do):
    parent = build.incident()
    child = do.resolve(build.incident(parent_id=parent["id"]))
    task = do.close_task(task_id=build.task(parent), outcome="done")
    assert broken(admin, task, do.resolve(parent), child) == {"resolve-children-first"}
    assert broken(admin, child, do.resolve(parent), task) == {"resolve-children-first"}
    assert not broken(admin, child, task, do.resolve(parent))


def test_a_silent_caller_is_chased_by_staff_before_today(build, broken, admin, do, at):
    caller, colleague = build.employee(), build.employee()

    def giving_up(*comments):
        incident = build.incident(caller=caller, created_at=at(days=-9), notes=False)
        for author, days_ago in comments:
            build.note(incident, "comment", author, at=at(days=-days_ago))
        return do.resolve(incident, "no_response")

    twice = (admin, 5), (admin, 3)
    assert not broken(admin, giving_up((caller, 6), *twice, (admin, 1)))
    assert broken(admin, giving_up(*twice)) == {"chase-before-giving-up"}
    assert broken(admin, giving_up(*twice, (admin, 0))) == {"chase-before-giving-up"}
    assert broken(admin, giving_up(*twice, (colleague, 1))) == {"chase-before-giving-up"}
    assert broken(admin, giving_up(*twice, (caller, 4), (admin, 1))) == {"chase-before-giving-up"}


def test_outages_end_with_their_incident(build, state, broken, admin, do):
    incident = build.incident()
    end = do.update_outage(outage_id=build.outage(incident), ends_at=state.now)
    assert broken(admin, do.resolve(incident)) == {"end-outages"}
    assert not broken(admin, do.resolve(incident), end)


def test_an_incident_waits_before_it_is_closed(build, broken, admin, do, at):
    early, due = (build.incident(resolved_at=at(days=-5, minutes=minutes)) for minutes in (1, 0))
    assert broken(admin, do.close_incident(incident_id=early)) == {"wait-before-closing"}
    assert not broken(admin, do.close_incident(incident_id=due))


def test_an_incident_is_reopened_only_in_time(build, broken, admin, do, at):
    late, timely = (build.incident(resolved_at=at(days=-7, minutes=minutes)) for minutes in (-1, 0))
    assert broken(admin, do.reopen_incident(incident_id=late, reason="Back.")) == {"reopen-in-time"}
    assert not broken(admin, do.reopen_incident(incident_id=timely, reason="Back."))


def test_a_new_priority_gets_the_sla_that_fits_it(build, broken, admin, do, new_sla):
    incident = build.incident(**LOW)
    rate = do.update_incident(incident_id=incident, urgency="medium")
    assert broken(admin, rate) == {"replace-sla"}
    assert broken(admin, rate, new_sla(incident)[0]) == {"replace-sla"}
    assert broken(admin, rate, *new_sla(incident, priority="high")) == {"replace-sla"}
    assert not broken(admin, rate, *new_sla(incident, priority="low"))
    assert not broken(admin, rate, do.resolve(incident))


def test_a_new_tier_gets_a_new_sla_and_the_same_tier_does_not(build, state, broken, admin, do, new_sla):
    gold, standard = build.service("gold"), build.service("standard")
    service = build.add(t.services, **{name: standard[name] for name in t.services.names[2:]}, name="Wiki")
    incident = build.incident(service=service)
    replace = new_sla(incident, service_id=gold["id"])
    for step in (
        do.update_incident(incident_id=incident, service_id=gold, group_id=gold["support_group_id"]),
        do.update_service(service_id=service, tier="gold"),
    ):
        assert broken(admin, step) == {"replace-sla"}
        assert not broken(admin, step, *replace)
    former = build.pick(t.sla_definitions, active=False)
    state.update(t.incident_slas, live_slas(state, incident["id"])[0]["id"], definition_id=former["id"])
    assert not broken(admin, do.update_incident(incident_id=incident, service_id=standard))


def test_an_sla_is_paused_for_just_as_long_as_a_pausing_hold(build, state, broken, admin, do, new_sla):
    active, held = build.incident(), build.incident(hold_reason="awaiting_caller")
    hold = do.hold_incident(incident_id=active, reason="awaiting_caller"), do.comment(active)
    pause = do.pause_sla(sla_id=live_slas(state, active["id"])[0])
    assert broken(admin, *hold) == {"pause-with-the-hold"}
    assert broken(admin, pause) == {"pause-with-the-hold"}
    assert not broken(admin, *hold, pause)
    resume = do.resume_incident(incident_id=held)
    assert broken(admin, resume) == {"pause-with-the-hold"}
    assert broken(admin, *new_sla(held)) == {"pause-with-the-hold"}
    assert not broken(admin, resume, do.resume_sla(sla_id=live_slas(state, held["id"])[0]))
