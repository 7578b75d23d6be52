"""Columns that the records of every company server have alike. Shared tools and rules know them by these names."""

from workfloor.shared_state.company.tables import groups, users
from workfloor.shared_state.schema import moment, ref, stamp

CREATED = stamp(moment("created_at", indexed=True))
UPDATED = stamp(moment("updated_at"))
CREATOR = stamp(ref("created_by_id", users))
GROUP = ref("group_id", groups, "The group that does the work.")
ASSIGNEE = ref("assignee_id", users, "The person who does the work.", optional=True)
