"""Restricted cases: who comes to see them, and what the others can learn."""

import pytest

from workfloor.shared_state.hr import tables as t


@pytest.fixture
def concern(build, person):
    return {
        "service_id": build.service("Workplace concern"),
        "subject_id": person,
        "summary": "Conduct",
        "description": "A remark in a meeting.",
    }


def readers(state, case):
    return [each["user_id"] for each in state.find(t.case_readers, case_id=case["id"])]


def test_an_employees_concern_is_hidden_from_its_subject_and_from_other_staff(
    build, clerk, admin, person, concern, has
):
    case = clerk(build.person()).create_case(**concern)
    assert has(case, restricted=True, group="Employee Relations")
    for outsider in (admin, clerk(person)):
        assert "There is no case" in outsider.refusal("get_case", case_id=case)
        assert outsider.list_cases(subject_id=person)["total"] == 0
    assert admin.count_cases(group_by="state", subject_id=person)["items"] == []


def test_staff_who_open_a_concern_for_someone_else_become_its_reader(build, state, agent, lead, concern):
    asked = concern | {"opened_for_id": lead, "group_id": build.hr_group("Employee Relations")}
    assert readers(state, agent.create_case(**asked)) == [agent.id]
    assert "about yourself" in agent.refusal("create_case", **asked | {"subject_id": agent.id})


def test_staff_who_raise_their_own_concern_learn_nothing_of_its_handling(build, state, agent, lead, concern):
    case = agent.create_case(**concern, group_id=build.hr_group("Employee Relations"))
    build.party(state.get(t.cases, case["id"]), lead, "witness")
    assert agent.list_case_parties(case_id=case)["total"] == 0
    assert agent.add_comment(ticket_id=case, text="It happened again.")["kind"] == "comment"
    refusals = {
        agent.refusal("add_case_party", case_id=case, user_id=lead, part="witness"),
        agent.refusal("add_case_party", case_id=case, user_id=build.person(), part="witness"),
        agent.refusal("add_case_reader", case_id=case, user_id=agent.id),
        agent.refusal("add_article_link", case_id=case, article_id=build.pick(t.articles)),
        agent.refusal("add_work_note", ticket_id=case, text="A note."),
        agent.refusal("send_notification", recipient_id=lead, ticket_id=case, subject="Hello", body="Hello."),
    }
    assert len(refusals) == 1
    assert "may not do this" in refusals.pop()


def test_restricting_a_question_keeps_it_in_the_actors_sight(build, state, admin, person, has):
    case = build.case("General enquiry", person)
    assert has(admin.restrict_case(case_id=case), restricted=True, group_id=case["group_id"])
    assert readers(state, case) == [admin.id]
    assert "restricted already" in admin.refusal("restrict_case", case_id=case)
    assert "must be question" in admin.refusal("restrict_case", case_id=build.case("Employment letter", person))
    own = admin.create_case(service_id=case["service_id"], subject_id=admin.id, summary="Mine", description="Mine.")
    assert "about you" in admin.refusal("restrict_case", case_id=own)


@pytest.mark.parametrize("is_escalated", [False, True])
def test_whoever_moves_a_restricted_case_out_of_sight_becomes_its_reader(build, state, agent, person, is_escalated):
    case = build.case("General enquiry", person, restricted=True, group_id=build.hr_group("HR Service Centre")["id"])
    agent.update_case(case_id=case, summary="Still in sight")
    assert readers(state, case) == []
    if is_escalated:
        agent.escalate_case(case_id=case, reason="Late.")
    else:
        agent.update_case(case_id=case, group_id=build.hr_group("Employee Relations"))
    assert readers(state, case) == [agent.id]


def test_readers_and_parties_are_added_to_restricted_cases_only(build, clerk, admin, lead, person, has):
    handler = clerk(build.new_staff("agent", build.hr_group("Employee Relations")))
    case, gone = build.case("Workplace concern", person, opened_for=lead), build.person(active=False)
    reader = handler.add_case_reader(case_id=case, user_id=admin.id)
    assert has(admin.add_case_party(case_id=case, user_id=gone, part="witness"), user_id=gone, part="witness")
    assert admin.list_case_readers(case_id=case)["items"] == [reader]
    assert "no longer active" in handler.refusal("add_case_reader", case_id=case, user_id=gone)
    assert handler.remove_case_reader(case_id=case, user_id=admin.id) == {"removed": reader["id"]}
    assert "There is no case" in admin.refusal("get_case", case_id=case)
    ordinary = build.case("General enquiry", person)
    assert "is not restricted" in admin.refusal("add_case_reader", case_id=ordinary, user_id=handler.id)
