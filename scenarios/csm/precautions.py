"""The reads that go with a tool. A reference may know that one would find nothing, and a careful agent does not."""

_WHO_MAY_ASK = ("get_contact", "get_account_hierarchy", "list_team_members")
_COVER = (
    "get_account_hierarchy",
    "list_contracts",
    "list_entitlements",
    "list_covered_assets",
    "get_entitlement_usage",
    "list_handling_notes",
    "list_partnerships",
)
_CHARGES = ("get_account", "get_asset", "get_entitlement")
_DIARIES = ("list_groups", "list_group_members", "list_visits", "list_holidays")

_READS = {
    # A list leaves out the long texts, and a record leaves out its notes.
    "list_cases": ("get_case", "list_notes"),
    "list_articles": ("get_article",),
    # Each of the rest is what a rule of the handbook turns on.
    "create_case": ("list_cases", "get_case", *_COVER),
    "update_case": ("get_case", "get_account", "list_slas", "list_group_members", *_COVER),
    "request_information": ("list_slas", "list_sla_definitions"),
    "resume_case": ("list_slas",),
    "resolve_case": ("list_cases", "list_tasks", "list_returns", "list_visits", "list_article_links"),
    "cancel_case": _WHO_MAY_ASK,
    "close_case": ("get_case", "list_escalations"),
    "propose_major_case": ("list_cases",),
    "decide_major_case": ("list_cases",),
    "update_task": ("list_group_members",),
    "escalate_case": ("list_slas", "list_notes", "list_escalations"),
    "escalate_account": ("list_cases", "list_escalations", "get_account_hierarchy"),
    "close_escalation": ("list_cases", "list_escalations"),
    "create_return": ("list_returns", *_CHARGES),
    "complete_return": ("get_asset", "get_product", "list_covered_assets"),
    "book_visit": (*_DIARIES, *_CHARGES),
    "update_visit": _DIARIES,
    "retire_asset": ("list_cases", "list_covered_assets", "get_contract"),
    "transfer_asset": ("list_cases", "list_covered_assets", "get_contract", *_WHO_MAY_ASK),
    "create_credit": ("list_credits", "list_slas", *_WHO_MAY_ASK),
    "request_approval": ("list_approvals", "list_delegations"),
    "decide_approval": ("get_credit", "list_credits", "list_slas"),
    "issue_credit": ("list_approvals",),
    "create_contact": ("get_account", "list_contacts"),
    "decide_registration": ("get_account", "list_contacts"),
    "deactivate_contact": ("list_cases", "list_assets", "list_watchers", *_WHO_MAY_ASK),
    "update_account": ("list_cases", "list_visits", "list_returns", *_WHO_MAY_ASK),
    "activate_contract": ("get_account", "list_entitlements", "list_covered_assets", "list_products"),
    "add_article_link": ("get_article",),
    "publish_article": ("get_article",),
    "remove_group_member": ("list_cases", "list_tasks", "list_visits"),
    "set_role": ("list_user_groups", "list_team_members", "list_departments"),
}

PRECAUTIONS = {f"csm_{tool}": tuple(f"csm_{read}" for read in reads) for tool, reads in _READS.items()}
