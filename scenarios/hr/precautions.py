"""The reads that go with a tool. A reference may know that one would find nothing, and a careful agent does not."""

_ROUTING = ("list_services", "list_routing_rules", "list_sites", "get_user")
_STAGES = ("list_activity_sets", "list_launches", "list_tasks")
_PAY_RUN = ("list_pay_runs", "list_sites", "get_user", "list_approvals")

_READS = {
    # A list leaves out the long texts, and a record leaves out its notes.
    "list_cases": ("get_case", "list_notes"),
    "list_articles": ("get_article",),
    # Each of the rest is what a rule of the handbook turns on.
    "create_case": (*_ROUTING, "list_cases", "get_case"),
    "update_case": (*_ROUTING, "get_case", "list_group_members", "list_user_skills", "list_case_parties"),
    "cancel_case": ("list_notes", "list_profiles"),
    "escalate_case": ("get_group",),
    "resolve_case": (*_STAGES, "list_approvals"),
    "close_case": ("list_services", "list_surveys", "list_survey_invitations", "list_notes"),
    "add_case_reader": ("list_case_parties", "list_roles"),
    "launch_activity_set": (*_STAGES, "list_approvals", "list_profiles"),
    "close_task": ("list_documents", "list_notes"),
    "apply_job_change": (*_STAGES, "list_approvals", "list_user_groups", "list_enrolments", "list_leave_requests"),
    "request_approval": ("list_approvals", "list_delegations", "list_departments", "get_group"),
    "decide_approval": ("get_case", "get_leave_request", "list_leave_requests", "count_working_days"),
    "request_leave": (
        *("list_leave_types", "list_leave_balances", "list_leave_freezes", "list_leave_requests"),
        *("count_working_days", "list_documents", "get_user"),
    ),
    "adjust_leave_balance": ("list_leave_balances", "list_leave_adjustments"),
    "propose_salary": ("list_salaries", "list_profiles", "list_grades"),
    "apply_salary": _PAY_RUN,
    "activate_bank_account": _PAY_RUN,
    "add_payment": (*_PAY_RUN, "list_payments"),
    "update_tax_record": ("list_documents",),
    "enrol_in_benefit": ("list_benefit_plans", "list_enrolments", "list_dependants", "list_sites"),
    "remove_dependant": ("list_enrolments",),
    "request_document": ("list_documents",),
    "issue_letter": ("list_approvals",),
    "purge_document": ("list_document_types", "get_user"),
    "add_article_link": ("get_article", "list_sites", "get_user"),
    "update_profile": ("list_profiles", "list_leave_requests"),
    "deactivate_user": (
        *(*_STAGES, "list_user_groups", "list_user_skills", "list_enrolments", "list_cases"),
        *("list_leave_balances", "list_salaries"),
    ),
}

PRECAUTIONS = {f"hr_{tool}": tuple(f"hr_{read}" for read in reads) for tool, reads in _READS.items()}
