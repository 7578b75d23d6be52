"""Parts of roles that turn on the directory."""

from workfloor.policies.roles import Scope

MY_GROUPS = "(SELECT group_id FROM group_members WHERE user_id = :me)"
OWN_DELEGATIONS = Scope("t.user_id = :me", "own delegations")
