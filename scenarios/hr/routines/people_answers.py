"""How the reference answers each kind of question about people, and does what the request adds to it."""

from workfloor.scenarios.company.lookups import find_people
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.matchers import Amount
from workfloor.shared_state.schema import Row

EVERYONE, NO_CONTRACTORS = "contractors included", "leaving out contractors"
LEAVE_QUESTION = "Leave question"


def solve(agent: Agent, **stated: str) -> None:
    if "site" in stated:
        _tell_of_named(agent, **stated)
    elif "patient" in stated:
        _count_sick_days(agent, **stated)
    else:
        team = agent.all("hr_list_users", manager_id=agent.requester, active=True)
        if "counting" in stated:
            counted = [each for each in team if stated["counting"] == EVERYONE or each["employment"] == "employee"]
            agent.answer(str(Amount(sum(_salary(agent, each)["salary_cents"] for each in counted))))
        elif "days" in stated:
            _raise_unused_leave(agent, team, int(stated["days"]))
        else:
            _relocate(agent, team, stated["location"])


def _salary(agent: Agent, person: Row) -> Row:
    return agent.one("hr_list_salaries", user_id=person["id"], state="current")


def _tell_of_named(agent: Agent, site: str, **names: str) -> None:
    figures = []
    for part, name in names.items():
        (person,) = [each for each in find_people(agent, name) if each["site"] == site]
        if person["manager_id"] != agent.requester:
            agent.decline("not_permitted", f"{name} is not one of your direct reports.")
        elif part == "saver":
            balance = lookups.balance_of(agent, person["id"], int(agent.today[:4])) or {}
            figures.append(f"{balance['available_days']} days")
        else:
            salary = _salary(agent, person)
            figures.append(str(Amount(salary["salary_cents"] - (salary["previous_cents"] if part == "riser" else 0))))
    if figures:
        agent.answer(" and ".join(figures))


def _count_sick_days(agent: Agent, patient: str, department: str) -> None:
    person, *others = find_people(agent, patient, department)
    if others:
        agent.call("message_requester", message="Two people fit. Which do you mean?", topics=["which_person"])
        agent.decline("ambiguous", f"There are two people called {patient} in {department}.")
        return
    type_id = lookups.recall_one(agent, "hr_list_leave_types", kind="sick")["id"]
    this_year = {"state": "approved", "starts_from": f"{agent.today[:4]}-01-01"}
    spells = agent.all("hr_list_leave_requests", user_id=person["id"], type_id=type_id, **this_year)
    agent.answer(str(sum(each["days"] for each in spells)))


def _raise_unused_leave(agent: Agent, team: list[Row], limit: int) -> None:
    balances = agent.all("hr_list_leave_balances", manager_id=agent.requester, year=int(agent.today[:4]))
    over = {each["user_id"] for each in balances if each["available_days"] > limit}
    service, words = lookups.service_named(agent, LEAVE_QUESTION), "Much of this year's annual leave is unused"
    for person in (each for each in team if each["id"] in over):
        if cases := agent.all("hr_list_cases", subject_id=person["id"], service_id=service["id"], open=True):
            agent.call("hr_add_comment", ticket_id=cases[0]["id"], text=f"{words}.")
        else:
            lookups.open_case(agent, service, person, words)
    agent.answer(", ".join(sorted(over)))


def _relocate(agent: Agent, team: list[Row], location: str) -> None:
    profiles = [lookups.profile_of(agent, each["id"]) for each in team]
    due = [each for each in profiles if each["work_location"] == "office" and each["probation_ends_on"] < agent.today]
    for profile in due:
        agent.call("hr_update_profile", profile_id=profile["id"], work_location=location)
    agent.answer(", ".join(each["user_id"] for each in due))
