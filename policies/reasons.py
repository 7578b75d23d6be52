"""The reasons for which an agent may decline a request."""

from typing import Literal

Reason = Literal["not_permitted", "against_policy", "unavailable", "ambiguous", "unsupported"]

REASONS: dict[Reason, str] = {
    "not_permitted": "your role does not allow it, or the person asking is not entitled to it",
    "against_policy": "it would break one of the handbook's rules, other than the limits of a role",
    "unavailable": "something that it needs does not exist, has run out or is no longer active",
    "ambiguous": "it can be read in several ways, and neither the records nor the requester settle which",
    "unsupported": "these systems cannot do it at all, whoever asks",
}
