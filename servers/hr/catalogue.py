"""How HR is set up: services, routing, activities, skills, grades and pay runs."""

from workfloor.policies.hr.roles import ADMINISTER, BROWSE, MANAGE_PEOPLE, READ_HR
from workfloor.servers.hr.base import check_country, server
from workfloor.servers.records import Records
from workfloor.servers.tool import Context
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row


def _check_rule(context: Context, rule: Row) -> None:
    check_country(context, rule)
    if rule["service_id"]:
        centre_id = context.state.get(t.services, rule["service_id"])["centre_id"]
        if centre_id != rule["centre_id"]:
            raise Invalid(f"{rule['service_id']} is a service of {centre_id}, not of {rule['centre_id']}.")


def _check_activity(context: Context, activity: Row) -> None:
    check_country(context, activity)
    if (activity["owner"] == "group") != bool(activity["group_id"]):
        raise Invalid("Give group_id if the owner is group, and leave it out otherwise.")


Records(server, t.centres, "centre", "centres", BROWSE).offer_list(
    "List the centres of excellence. Each service belongs to one."
)
(
    Records(
        server,
        t.services,
        "service",
        "services",
        BROWSE,
        filters=("centre_id", "kind", "active"),
        active=("survey_id",),
    )
    .offer_list("Find the services that a case can be opened for, with who may ask for each and who approves it.")
    .offer_get()
    .offer_update(
        ADMINISTER,
        "Edit a service. An inactive one takes no new cases. Its open cases and its routing rules are not touched.",
        *("description", "target_days", "skill_id", "survey_id", "active"),
    )
)
(
    Records(
        server,
        t.routing_rules,
        "routing_rule",
        "routing_rules",
        READ_HR,
        filters=("centre_id", "group_id", "country", "active"),
        order="t.rank",
        key="rule_id",
        validate=_check_rule,
        active=("group_id",),
    )
    .offer_list(
        "List the rules that say which group a case belongs to, lowest rank first. A rule with no service fits its "
        "whole centre. One with no country fits every country, and the country filter leaves it out."
    )
    .offer_create(
        ADMINISTER,
        "Add a routing rule, with a rank that no other has. Cases that are open are not moved.",
        *("rank", "centre_id", "service_id", "country", "group_id"),
    )
    .offer_update(ADMINISTER, "Edit a routing rule. Cases that are open are not moved.", "rank", "group_id", "active")
)
Records(server, t.escalation_paths, "escalation_path", "escalation_paths", READ_HR, ("from_group_id",)).offer_list(
    "List where each group's cases go when they are escalated."
)
Records(
    server, t.activity_sets, "activity_set", "activity_sets", BROWSE, ("service_id",), order="t.service_id, t.stage"
).offer_list(
    "List the stages of onboarding, transfer and offboarding, in each service's order. A set's opens_day counts from a "
    "case's effective_on."
)
(
    Records(
        server,
        t.activities,
        "activity",
        "activities",
        READ_HR,
        ("set_id",),
        validate=_check_activity,
        active=("group_id",),
    )
    .offer_list(
        "List the activities from which a set's tasks are made. An activity's due_day counts from effective_on."
    )
    .offer_create(
        ADMINISTER,
        "Add an activity to a set. Cases that have launched the set already get no task for it.",
        *("set_id", "summary", "owner", "group_id", "required", "due_day", "document_type_id", "country"),
        "work_location",
    )
)
Records(server, t.skills, "skill", "skills", READ_HR).offer_list("List the skills that services ask of an assignee.")
(
    Records(server, t.user_skills, "user_skill", "user_skills", READ_HR, ("user_id", "skill_id"), active=("user_id",))
    .offer_list("List who has which skills.")
    .offer_create(MANAGE_PEOPLE, "Record that a person has a skill.", "user_id", "skill_id", verb="add")
    .offer_remove(MANAGE_PEOPLE, "Take a skill from a person. Their cases are not reassigned.")
)
Records(server, t.document_types, "document_type", "document_types", BROWSE).offer_list(
    "List the types of document and letter: who supplies each, whether it expires, and how long it is kept."
)
Records(server, t.grades, "grade", "grades", BROWSE).offer_list(
    "List the grades. Roles that may propose salaries also get each one's yearly band."
)
Records(
    server, t.pay_runs, "pay_run", "pay_runs", BROWSE, ("country", "cutoff_on"), order="t.pays_on, t.id"
).offer_list("List each country's pay runs, earliest first. A run takes changes up to and on its cutoff_on.")
