"""The catalogue, routing, staff and delegations."""

from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import country_of


def test_a_routing_rule_sends_new_cases_until_it_is_retired(build, state, admin, clerk, person):
    service, queue = build.service("Payslip question"), build.new_hr_group()
    place = {"centre_id": service["centre_id"], "service_id": service, "country": country_of(state, person["id"])}
    asked = {"service_id": service, "subject_id": person, "summary": "Pay", "description": "It is late."}
    rule = admin.create_routing_rule(rank=1, group_id=queue, **place)
    assert clerk(person).create_case(**asked)["group_id"] == queue["id"]
    assert admin.update_routing_rule(rule_id=rule, active=False)["active"] is False
    assert clerk(person).create_case(**asked)["group_id"] != queue["id"]
    for values, complaint in (
        ({"rank": 1}, "same rank"),
        ({"country": "Atlantis"}, "Atlantis"),
        ({"service_id": build.service("Training question")}, "is a service of"),
        ({"group_id": build.new_hr_group(active=False)}, "no longer active"),
    ):
        assert complaint in admin.refusal("create_routing_rule", **{"rank": 2, "group_id": queue, **place} | values)


def test_an_activity_has_a_group_only_if_a_group_owns_it(build, admin, has):
    activity = {"set_id": build.pick(t.activity_sets), "summary": "Hand out a badge", "due_day": 0}
    group = build.hr_group("HR Talent")
    assert has(admin.create_activity(**activity, owner="group", group_id=group), group_id=group, required=True)
    for values, complaint in (
        ({"owner": "group"}, "Give group_id"),
        ({"owner": "subject", "group_id": group}, "leave it out"),
        ({"owner": "subject", "country": "Atlantis"}, "Atlantis"),
        ({"owner": "group", "group_id": build.new_hr_group(active=False)}, "no longer active"),
    ):
        assert complaint in admin.refusal("create_activity", **activity, **values)


def test_a_retired_service_leaves_the_active_catalogue(build, admin, has):
    service = build.service("Payslip question")
    assert has(admin.update_service(service_id=service, active=False, target_days=9), active=False, target_days=9)
    assert admin.list_services(query="payslip question", active=False)["items"][0]["id"] == service["id"]


def test_a_person_joins_hr_with_a_role_a_group_and_a_skill(build, admin, person):
    member = {"group_id": build.new_hr_group(), "user_id": person}
    skilled = {"skill_id": build.pick(t.skills), "user_id": person}
    assert admin.set_role(user_id=person, role="agent") == {"user_id": person["id"], "role": "agent"}
    assert admin.list_roles(user_id=person)["items"][0]["role"] == "agent"
    membership, skill = admin.add_group_member(**member), admin.add_user_skill(**skilled)
    assert person["id"] in [each["id"] for each in admin.list_group_members(group_id=member["group_id"])["items"]]
    assert member["group_id"]["id"] in [each["id"] for each in admin.list_user_groups(user_id=person)["items"]]
    assert admin.remove_group_member(**member) == {"removed": membership["id"]}
    assert admin.remove_user_skill(**skilled) == {"removed": skill["id"]}
    assert "no longer active" in admin.refusal("add_user_skill", **skilled | {"user_id": build.person(active=False)})


def test_an_admin_cannot_join_employee_relations_to_read_its_cases(build, admin):
    joining = {"group_id": build.hr_group("Employee Relations"), "user_id": admin.id}
    assert "may not" in admin.refusal("add_group_member", **joining)


def test_a_line_manager_hands_over_their_approvals(clerk, lead, person, day):
    delegation = clerk(lead).create_delegation(user_id=lead, delegate_id=person, starts_on=day(0), ends_on=day(3))
    assert clerk(person).list_delegations(user_id=lead, current=True)["items"] == [delegation]
    assert clerk(lead).delete_delegation(delegation_id=delegation) == {"removed": delegation["id"]}
