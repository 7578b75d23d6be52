"""The directory, finding cases, and what a customer is shown."""

import pytest

from workfloor.servers.csm import server
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.company.queries import assigned_role
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FRONT_LINE


def ids(page):
    return [row["id"] for row in page["items"]]


def test_the_core_tools_exist():
    assert set(server.core) <= server.tools.keys()


def test_an_admin_keeps_people_groups_and_roles(build, state, admin, has, day):
    person = build.new_agent(build.group(FRONT_LINE))
    this = {"user_id": person}
    assert ids(admin.list_users(query=person["email"])) == [person["id"]]
    admin.update_user(**this, away_until=day(3))
    assert has(admin.get_user(**this), name=person["name"], away_until=day(3))
    assert "loop" in admin.refusal("update_user", **this, manager_id=person)

    group = admin.create_group(name="Night Cover", kind="team", description="After hours.", manager_id=admin.id)
    admin.update_group(group_id=group, description="Overnight.")
    assert has(admin.get_group(group_id=group), description="Overnight.")
    assert ids(admin.list_groups(query="night cover overnight")) == [group["id"]]
    admin.add_group_member(group_id=group, **this)
    assert ids(admin.list_group_members(group_id=group)) == [person["id"]]
    admin.remove_group_member(group_id=build.group(FRONT_LINE), **this)
    joined = [each["name"] for each in admin.list_user_groups(**this)["items"]]
    assert "Night Cover" in joined
    assert FRONT_LINE not in joined

    admin.set_role(**this, role="manager")
    assert [each["role"] for each in admin.list_roles(**this)["items"]] == ["manager"]
    admin.set_role(**this, role="customer")
    assert assigned_role(state, person["id"], "csm") is None


def test_staff_read_places_and_delegations(build, state, clerk, account, day):
    agent, site_id = clerk(build.agent()), account["site_id"]
    assert ids(agent.list_sites()) == [each["id"] for each in state.find(company.sites)]
    assert build.head()["id"] in [each["head_id"] for each in agent.list_departments()["items"]]
    assert {each["site_id"] for each in agent.list_holidays(site_id=site_id)["items"]} == {site_id}
    away = build.new_agent(build.group(FRONT_LINE))
    days = {"starts_on": day(0), "ends_on": day(1)}
    delegation = state.insert(company.delegations, user_id=away["id"], delegate_id=agent.id, **days)
    assert ids(agent.list_delegations(user_id=away, current=True)) == [delegation["id"]]


def test_cases_are_found_and_counted(build, admin, customer, account, case):
    solved = build.case(build.asset(account), state="resolved", summary="Zymurgy sensor drifts")
    assert ids(admin.list_cases(account_id=account)) == [solved["id"], case["id"]]
    assert ids(admin.list_cases(account_id=account, open=True)) == [case["id"]]
    assert ids(admin.list_cases(query="zymurgy")) == [solved["id"]]
    counts = customer.count_cases(group_by="state")["items"]
    assert {each["state"]: each["count"] for each in counts} == {"in_progress": 1, "resolved": 1}


def test_a_customer_sees_their_own_account_and_not_its_parent(build, clerk, account, case):
    subsidiary = build.account(account)
    own, contact = build.case(build.asset(subsidiary), parent_id=case["id"]), clerk(build.primary(subsidiary))
    assert (ids(contact.list_accounts()), ids(contact.list_cases())) == ([subsidiary["id"]], [own["id"]])
    shown = str([contact.get_account(account_id=subsidiary), contact.update_case(case_id=own, summary="Worse")])
    assert account["id"] not in shown
    assert case["id"] not in shown
    unknown = t.cases.id(9_999_999)
    hidden = contact.refusal("add_comment", case_id=case, text="Hello.")
    assert hidden.replace(case["id"], unknown) == contact.refusal("add_comment", case_id=unknown, text="Hello.")


@pytest.mark.parametrize(
    ("name", "value"), [("priority", "critical"), ("billable", False), ("clear", ["entitlement_id"])]
)
def test_a_customer_neither_rates_nor_covers_a_case(customer, case, name, value):
    assert "customer role" in customer.refusal("update_case", case_id=case, **{name: value})


def test_an_employee_with_no_role_sees_no_account(build, clerk):
    employee = clerk(build.person())
    assert (employee.list_accounts()["total"], employee.list_cases()["total"]) == (0, 0)


def test_a_case_with_the_longest_texts_fits_in_a_result(admin, account, case):
    line, paragraph = "語" * 160, "語" * 899
    admin.update_account(account_id=account, name=line)
    admin.update_contact(contact_id=case["contact_id"], name=line)
    admin.update_entitlement(entitlement_id=case["entitlement_id"], name=line)
    admin.update_case(case_id=case, summary=line, description=paragraph)
    admin.resolve_case(case_id=case, resolution_code="fixed", resolution_notes=paragraph)
    assert 7_000 < len(admin.dispatcher.call("csm_get_case", {"case_id": case["id"]}).text.encode()) < 10_000
