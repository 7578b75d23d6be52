"""Leave and its balances, and the approvals of leave and of cases."""

from datetime import date

import pytest

from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import holidays
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import working_days


@pytest.fixture
def week(state, person):
    """The Monday and the Friday of a week of this year in which the person works five days."""
    state.update(t.profiles, state.first(t.profiles, user_id=person["id"])["id"], rest_day=None)
    for number in range(20, 40):
        monday, friday = (date.fromisocalendar(int(state.today[:4]), number, day).isoformat() for day in (1, 5))
        if len(working_days(state, person["id"], monday, friday)) == 5:
            return {"starts_on": monday, "ends_on": friday}
    raise LookupError


@pytest.fixture
def holiday(build, person, week):
    return {"user_id": person, "type_id": build.leave_type("annual"), **week}


@pytest.fixture
def totals(build, state, person):
    """The pending and approved days of the person's annual balance, whose available days must agree."""
    key = build.balance(person)["id"]

    def read():
        row = state.get(t.leave_balances, key)
        drawn = row["pending_days"], row["approved_days"]
        assert row["available_days"] == row["entitled_days"] + row["adjusted_days"] - sum(drawn)
        return drawn

    return read


def test_leave_is_approved_when_no_approval_is_left_pending(build, clerk, lead, person, holiday, totals, has):
    employee, head = clerk(person), build.lead()
    leave = employee.request_leave(**holiday, note="Walking")
    assert has(leave, state="pending", days=5, note="Walking")
    assert totals() == (5, 0)
    first, second = (employee.request_approval(ticket_id=leave, approver_id=each) for each in (lead, head))
    assert "addressed to you" in employee.refusal("decide_approval", approval_id=first, decision="approved")
    clerk(lead).decide_approval(approval_id=first, decision="approved")
    assert employee.get_leave_request(leave_id=leave)["state"] == "pending"
    clerk(head).decide_approval(approval_id=second, decision="approved")
    assert employee.get_leave_request(leave_id=leave)["state"] == "approved"
    assert totals() == (0, 5)
    assert "is approved" in employee.refusal("request_approval", ticket_id=leave, approver_id=build.lead())


@pytest.mark.parametrize("ending", ["rejected", "cancelled"])
def test_leave_that_does_not_go_ahead_gives_its_days_back(build, state, clerk, lead, person, holiday, totals, ending):
    employee = clerk(person)
    leave = employee.request_leave(**holiday)
    first, second = (employee.request_approval(ticket_id=leave, approver_id=each) for each in (lead, build.lead()))
    if ending == "rejected":
        clerk(lead).decide_approval(approval_id=first, decision="rejected")
    else:
        employee.cancel_leave(leave_id=leave, reason="Rain.")
        assert employee.list_notes(ticket_id=leave)["items"][0]["text"] == "Cancelled: Rain."
    assert employee.get_leave_request(leave_id=leave)["state"] == ending
    assert state.get(t.approvals, second["id"])["state"] == "withdrawn"
    assert totals() == (0, 0)
    assert f"is {ending}" in employee.refusal("cancel_leave", leave_id=leave, reason="Again.")


def test_withdrawing_the_last_approval_leaves_leave_pending(clerk, lead, person, holiday):
    employee = clerk(person)
    leave = employee.request_leave(**holiday)
    approval = employee.request_approval(ticket_id=leave, approver_id=lead)
    assert employee.withdraw_approval(approval_id=approval)["state"] == "withdrawn"
    assert employee.get_leave_request(leave_id=leave)["state"] == "pending"


@pytest.mark.parametrize(
    ("outcome", "expected"), [("approved", "in_progress"), ("withdrawn", "in_progress"), ("rejected", "rejected")]
)
def test_a_case_waits_for_its_approval(build, state, admin, clerk, lead, person, outcome, expected):
    case = build.case("Visa support letter", person)
    task, approval = build.task(case), admin.request_approval(ticket_id=case, approver_id=lead)
    assert clerk(lead).get_case(case_id=case)["state"] == "awaiting_approval"
    if outcome == "withdrawn":
        admin.withdraw_approval(approval_id=approval)
    else:
        clerk(lead).decide_approval(approval_id=approval, decision=outcome)
    assert admin.get_case(case_id=case)["state"] == expected
    assert state.get(t.tasks, task["id"])["state"] == ("cancelled" if outcome == "rejected" else "open")


def test_a_suspended_case_is_not_sent_for_approval(build, admin, lead, person):
    case = build.case("Visa support letter", person, "suspended")
    assert "is suspended" in admin.refusal("request_approval", ticket_id=case, approver_id=lead)


def test_sick_leave_is_approved_at_once_and_draws_on_no_balance(build, clerk, lead, holiday, totals):
    assert clerk(lead).request_leave(**holiday | {"type_id": build.leave_type("sick")})["state"] == "approved"
    assert totals() == (0, 0)


def test_leave_that_makes_no_sense_is_refused(build, agent, holiday, week):
    saturday = clock.shift_day(week["ends_on"], 1)
    booked = agent.request_leave(**holiday)
    for values, complaint in (
        ({"starts_on": week["ends_on"]}, booked["id"]),
        ({"starts_on": saturday}, "cannot be before"),
        ({"starts_on": saturday, "ends_on": saturday}, "no working day"),
        ({"starts_on": "2030-12-30", "ends_on": "2031-01-03"}, "one calendar year"),
        ({"starts_on": "2030-06-03", "ends_on": "2030-06-07"}, "no balance"),
        ({"user_id": build.person(active=False)}, "no longer active"),
    ):
        assert complaint in agent.refusal("request_leave", **holiday | values)


def test_a_colleague_learns_nothing_of_leave_by_booking_over_it(build, clerk, person, holiday, week):
    colleague = clerk(build.person())
    before = colleague.refusal("request_leave", **holiday)
    clerk(person).request_leave(**holiday)
    assert colleague.refusal("request_leave", **holiday) == before
    assert "no access" in colleague.refusal("count_working_days", user_id=person, **week)


def test_working_days_leave_out_weekends_holidays_and_the_rest_day(build, admin, person, week):
    fortnight = {"user_id": person, **week, "ends_on": clock.shift_day(week["ends_on"], 2)}
    assert admin.count_working_days(**fortnight) == {"days": 5, "holidays": []}
    closed = {"falls_on": week["starts_on"], "name": "Founders' Day"}
    build.add(holidays, site_id=person["site_id"], **closed)
    admin.update_profile(profile_id=build.profile(person), rest_day="friday")
    assert admin.count_working_days(**fortnight) == {"days": 3, "holidays": [closed]}
    assert "366 days" in admin.refusal("count_working_days", **fortnight | {"ends_on": "2099-01-01"})
    assert "cannot be before" in admin.refusal("count_working_days", **fortnight | {"ends_on": "2001-01-01"})


def test_a_balance_is_created_and_adjusted(build, admin, person):
    wanted = {"user_id": person, "type_id": build.leave_type("annual"), "year": 2030, "entitled_days": 20}
    balance = admin.create_leave_balance(**wanted)
    assert balance["available_days"] == 20
    assert admin.adjust_leave_balance(balance_id=balance, days=-3, reason="correction")["available_days"] == 17
    assert "cannot be 0" in admin.refusal("adjust_leave_balance", balance_id=balance, days=0, reason="correction")
    assert "Another leave balance" in admin.refusal("create_leave_balance", **wanted)
    assert "not drawn from" in admin.refusal("create_leave_balance", **wanted | {"type_id": build.leave_type("sick")})


def test_a_freeze_does_not_stop_a_booking(admin, clerk, person, holiday, week):
    freeze = admin.create_leave_freeze(name="Stocktaking", department_id=person["department_id"], **week)
    assert freeze in clerk(person).list_leave_freezes(department_id=person["department_id"])["items"]
    assert clerk(person).request_leave(**holiday)["state"] == "pending"
